import logging
import shlex

import pytest

from parley_cli.main import app


@pytest.fixture
def parley(gemini, capsys, monkeypatch):
    """Runs a command in this process, which spares each run the Gemini SDK's slow import."""
    monkeypatch.setattr(logging.root, "handlers", [logging.NullHandler()])

    def run(line):
        app(shlex.split(line), standalone_mode=False)
        return capsys.readouterr().out

    return run
