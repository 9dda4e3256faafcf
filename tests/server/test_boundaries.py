"""A tournament guards its own state: nothing outside `referee/` changes it but by its methods."""

import ast
from pathlib import Path

from parley_server.referee.state import TournamentState

ROOT = Path(__file__).parents[2]
CHANGING = {"append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}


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
        # `verify` works on a state of its own, which it builds from an export.
        if path.parent.name not in ("referee", "verify")
        for line in changes_in(path.read_text("utf-8"))
    ] == []
