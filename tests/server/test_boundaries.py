"""A tournament guards its own state: nothing outside `referee/` changes it but by its methods."""

import ast
from pathlib import Path

import pytest

from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee.creation import new_state
from parley_server.referee.state import TournamentState

ROOT = Path(__file__).parents[2]
CHANGING = {"append", "clear", "extend", "insert", "pop", "record", "remove", "setdefault", "update"}


def is_guarded(node):
    match node:
        case ast.Attribute(ast.Name("state") | ast.Attribute(attr="state" | "_state"), field):
            return field in TournamentState.__struct_fields__
        case ast.Attribute(ast.Name("tournament") | ast.Attribute(attr="_tournament")):
            return True
        case ast.Attribute(value) | ast.Subscript(value):
            return is_guarded(value)
    return False


def changes_in(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                if is_guarded(node):
                    yield node.lineno
            case ast.Call(ast.Attribute(target, method)) if method in CHANGING and is_guarded(target):
                yield node.lineno


def test_only_the_referee_changes_a_tournament():
    samples = (
        "state.entrants[a] = b\ntournament.played += 1\ntournament.matches.mail[a].append(b)\nstate.x = 1"
    )
    assert sorted(changes_in(samples)) == [1, 2, 3]
    assert [
        f"{path.relative_to(ROOT)}:{line}"
        for package in ("server", "arena", "cli")
        for path in (ROOT / package).rglob("*.py")
        if "referee" not in path.parts
        for line in changes_in(path.read_text("utf-8"))
    ] == []


def test_only_its_owner_can_change_the_state():
    state = new_state(Settings(id="t"), "tournament", Plugins(), "secret", 0)
    with pytest.raises(AttributeError):
        state.status = "running"
    forcing = [
        path.name for path in (ROOT / "server").rglob("*.py") if "force_setattr" in path.read_text("utf-8")
    ]
    assert forcing == ["audit.py"]
