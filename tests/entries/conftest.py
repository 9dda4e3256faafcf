import copy
from functools import partial

import pytest

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.program import Limits
from tests.cli.conftest import parley  # noqa: F401
from tests.entries.support import play_entry


@pytest.fixture(scope="session")
def shared_sandbox():
    return Sandbox(limits=Limits(memory_mb=400, threads=32, scratch_mb=4))


@pytest.fixture
def sandbox(shared_sandbox):
    """Bubblewrap where it is permitted, and plain processes elsewhere."""
    return copy.copy(shared_sandbox)


@pytest.fixture
def needs_bubblewrap(sandbox):
    if sandbox.problem:
        pytest.skip(sandbox.problem)


@pytest.fixture
def play(tmp_path, sandbox):
    return partial(play_entry, tmp_path, sandbox)
