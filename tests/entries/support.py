"""Entries for the tests, and a tournament between them."""

import io
import shutil
import zipfile
from textwrap import dedent

import pytest

from parley_arena.entrants.entrant import running
from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.sandbox.program import Log
from parley_arena.entrants.sandbox.usage import IS_MEASURABLE
from parley_arena.entrants.submissions.entry import unpack
from parley_arena.entrants.submissions.program import entrant_of
from parley_arena.results.files import grade_rows
from parley_arena.runs.local_referee import LocalReferee
from parley_arena.runs.record import results_of
from parley_arena.runs.settings import rulebook_of
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.export.lines import LocalRun
from parley_server.referee.creation import new_state

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
needs_proc = pytest.mark.skipif(not IS_MEASURABLE, reason="only Linux tells what a process uses")

AGREEABLE = """
def bot(view):
    return {"action": "accept"} if view.offer else {"action": "propose", "keep": view.pool}
"""

AGREEABLE_JS = """
export default async function bot(view, turn) {
  console.log("thinking about", turn.match);
  return view.offer ? { action: "accept" } : { action: "propose", keep: view.pool };
}
"""

REJECTING_SH = r"""#!/bin/sh
while read -r line; do
  case "$line" in '{"type":"turn"'*)
    head="${line%%,\"game\"*}"
    echo "{\"type\":\"move\",${head#*,},\"move\":{\"action\":\"reject\"}}"
  esac
done
"""


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Outcome:
    """Of one entry, called `mine`, against the house bot `thirds`."""

    def __init__(self, log, cause=None, results=None):
        self.log, self.cause, self.results = log.text, cause, results

    @property
    def turns(self):
        records = [match.record for match in self.results.matches]
        return [turn for record in records for turn in record.turns if record.seats[turn.seat] == "mine"]

    @property
    def faults(self):
        return [turn.fault for turn in self.turns if turn.fault]

    @property
    def losses(self):
        """As the gradebook words them."""
        return next(row[-1] for row in grade_rows(self.results) if row[0] == "mine")


async def play_entry(folder, sandbox, files, **settings):
    settings = Settings(**{"id": "local", "matches_per_pair": 2, "seed": 1, "move_seconds": 60, **settings})
    rulebook, log = rulebook_of(settings), Log()
    entry = unpack(write(folder / "handed in", files), folder / "unpacked")
    mine = entrant_of(entry, "mine", sandbox, rulebook, log)
    rival = load_entrant("thirds" if settings.game == "challenge" else "conceder", ModelOptions())

    async def nothing(*_):
        pass

    left_out = {}
    async with running([mine, rival], settings, rulebook, left_out=left_out) as entrants:
        if left_out:
            return Outcome(log, left_out["mine"])
        local = LocalReferee(new_state(settings, "tournament", Plugins(), "", 0), entrants)
        await local.play(nothing)
    results = results_of(local.tournament, local.logs, LocalRun(entrants={}), [])
    return Outcome(log, results=results)
