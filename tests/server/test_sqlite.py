"""What the SQLite store assumes of the system."""

import re
import sqlite3

import pytest

from parley_bots.classic import linear
from tests.support.live import live_server


@pytest.fixture
def statements(monkeypatch):
    """Every statement that a new connection runs."""
    seen, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(seen.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    return seen


async def test_it_syncs_in_full_on_macos_and_needs_nothing_newer_than_sqlite_3_34(statements, tmp_path):
    async with live_server(tmp_path / "parley.db") as live:
        assert (await live.play_out({"ada": linear, "bob": linear}, matches_per_pair=2))["played"] == 2
    assert any("fullfsync = ON" in statement for statement in statements)
    assert [each for each in statements if re.search(r"\b(RETURNING|STRICT|MATERIALIZED)\b", each)] == []
