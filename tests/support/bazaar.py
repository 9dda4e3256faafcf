"""The example game, as a file that is not installed."""

import sys
from pathlib import Path

import pytest

from parley_protocol import plugins

BAZAAR_FILE = f"{Path(__file__).parents[2]}/examples/parley-bazaar/parley_bazaar/game.py:BAZAAR"


@pytest.fixture
def bazaar(monkeypatch):
    """The rule set's name. It counts as installed until the test ends."""
    monkeypatch.setattr(plugins, "_added_games", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv(plugins.GAME_FILES, "")
    return plugins.rule_set_name(BAZAAR_FILE)
