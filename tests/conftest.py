import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.bazaar import bazaar  # noqa: F401
from tests.support.gemini import gemini  # noqa: F401
from tests.support.live import live_server
from tests.support.processes import Processes

settings.register_profile(
    "steady", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("steady")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_environment(request, tmp_path, monkeypatch):
    """No test reads or writes the developer's own tokens and keys."""
    keys = (
        ()
        if request.node.get_closest_marker("integration")
        else ("GEMINI_", "GOOGLE_", "OPENAI_", "OPENROUTER_", "OLLAMA_")
    )
    for name in list(os.environ):
        if name.startswith(("PARLEY_", *keys)):
            monkeypatch.delenv(name)
    # Without cached bytecode, every child process would compile the project again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PARLEY_HOME", str(tmp_path / "home"))


@pytest.fixture
async def live(tmp_path):
    """A server in this process, on a real port and database file. Its clock moves only when told to."""
    async with live_server(tmp_path / "parley.db") as server:
        yield server


@pytest.fixture
def processes(tmp_path):
    """Runs `parley` commands as child processes, and ends those that are left."""
    with Processes(tmp_path) as started:
        yield started
