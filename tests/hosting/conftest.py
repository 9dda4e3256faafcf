import asyncio

import pytest
from typer.testing import CliRunner

from parley_cli.main import app
from parley_protocol.errors import Refusal
from tests.support.live import HOST_TOKEN


@pytest.fixture
def parley(live, tmp_path, monkeypatch):
    """Runs a command against `live` and returns what it says. A thread starts quicker than a process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARLEY_SERVER", live.url)
    monkeypatch.setenv("PARLEY_HOST_TOKEN", HOST_TOKEN)

    async def run(*arguments, status=0):
        result = await asyncio.to_thread(CliRunner().invoke, app, list(map(str, arguments)))
        if not isinstance(result.exception, Refusal | SystemExit | None):
            raise result.exception
        said = result.output + getattr(result.exception, "message", "")
        assert result.exit_code == status, said
        return said

    return run
