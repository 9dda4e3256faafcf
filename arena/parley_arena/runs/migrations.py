"""Reading version 1 of a folder of progress, which kept a referee's database for each tournament."""

import sqlite3
from collections.abc import Container, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from parley_arena.runs.field import Field
from parley_server.referee.matches.log import Deal, MatchKey, Play
from parley_server.referee.storage.snapshots import Saved, decode_log

# A comparison was one tournament for each entrant and opponent, and its facts named the usual opponent too.
_FACTS_THAT_DIFFER = ("id", "format", "challengers", "the entrants")


def facts_of_version_1(facts: Mapping[str, Any], now: Container[str]) -> dict[str, Any]:
    kept = {name: fact for name, fact in facts.items() if name in now and name not in _FACTS_THAT_DIFFER}
    # Only a file's code was hashed; a module went by its name.
    return {name: fact for name, fact in kept.items() if not (name.startswith("the code of") and ":" in fact)}


def read_version_1(
    folder: Path,
    facts: Mapping[str, Any],
    fields: Mapping[str, Field],
    into: Mapping[str, dict[MatchKey, list[Play]]],
    dealing: dict[str, dict[str, Any]],
) -> str | None:
    """Fills in each game's moves and the settings that dealt its scenarios, and returns their secret."""
    secret, named = None, facts["the entrants"]
    each_game = len(named) // len(fields)
    usual = named[each_game - 1 :: each_game]
    for database in sorted(folder.glob("*.db")):
        game, names = next(iter(fields)), {}
        if database.stem != "matches":
            place, entrant, opponent = (int(number) - 1 for number in database.stem.split("-"))
            game, field = list(fields.items())[place]
            given = [each.name for each in field.entrants[len(field.settings.challengers) :]]
            # The usual opponent has not been loaded yet, but was the last that the plan named.
            names = {
                "user": field.entrants[entrant].name,
                "opponent": given[opponent] if given else usual[place],
            }
        with closing(sqlite3.connect(database)) as db:
            pages = [page for (page,) in db.execute("SELECT page FROM journal ORDER BY sequence")]
            logs = [decode_log(log) for (log,) in db.execute("SELECT log FROM matches")]
            snapshots = [
                Saved(snapshot, pages).decode()
                for (snapshot,) in db.execute("SELECT snapshot FROM snapshots")
            ]
        for snapshot, journal in snapshots:
            dealing[game] = {name: getattr(snapshot.state.settings, name) for name in ("rules", "scenario")}
            secret, matches = (
                snapshot.state.secret,
                {log.number: (log.deal, log.plays) for log in snapshot.live},
            )
            for number, entry in journal:
                if isinstance(entry, Deal):
                    matches[number] = entry, []
                elif isinstance(entry, Play):
                    matches[number][1].append(entry)
            matches |= {log.number: (log.deal, log.plays) for log in logs}
            for deal, plays in matches.values():
                into[game][deal.stage, tuple(names.get(name, name) for name in deal.lineup), deal.repeat] = (
                    plays
                )
    return secret
