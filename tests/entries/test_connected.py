"""`parley bot` with a program that needs a process of its own."""

import asyncio
from contextlib import suppress
from itertools import count

import msgspec
import pytest

from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.sandbox.program import Program, Setup, host_command
from parley_protocol.messages import Move, Turn
from parley_protocol.tournaments import Settings
from tests.entries.support import REJECTING_SH, needs_node, write
from tests.support.live import PATIENCE

pytestmark = pytest.mark.slow

CLUMSY_JS = """
let calls = 0;
export default function bot(view, turn) {
  if (++calls === 1) throw new RangeError("on purpose");
  if (calls === 2) return { action: "dance" };
  return { action: "reject", message: turn.refused_because ? "Mended." : "No." };
}
"""

HANGING_ONCE_JS = """
export default function bot(view, turn) {
  while (turn.number === 0);
  return { action: "reject" };
}
"""


@needs_node
async def test_javascript_loses_a_turn_to_a_crash_and_mends_an_illegal_move(live, processes, tmp_path):
    write(tmp_path, {"mine.js": CLUMSY_JS})
    await live.create(house=["hardliner"], matches_per_pair=2, move_seconds=600)
    bot = processes.start("bot", "mine.js", "--tournament", "t", "--name", "ada", "--server", live.url)
    assert "ada has joined t" in await asyncio.to_thread(bot.stdout.readline)
    await live.control("start")
    stdout, stderr = await asyncio.to_thread(bot.communicate)
    assert bot.returncode == 0 and "t is over" in stdout and "on purpose" in stderr
    (row,) = [row for row in (await live.info())["standings"] if row["name"] == "ada"]
    assert (row["matches"], row["faults"]) == (2, 1)
    assert str(await live.matches()).count("Mended.") == 1


@needs_node
async def test_a_program_that_hangs_is_started_again_though_the_server_takes_each_turn_away(tmp_path):
    source = write(tmp_path, {"mine.mjs": HANGING_ONCE_JS}) / "mine.mjs"
    command = host_command(Setup(str(source), {}, "ada", handed_in=False))
    child, answers = InChild(Program(name="ada", command=command, start_seconds=PATIENCE)), asyncio.Queue()
    await child.load(Settings(id="t", move_seconds=0.3), None, repeats_scenarios=False)
    child.attach(answers.put_nowait, answers.put_nowait)
    try:
        async with asyncio.timeout(PATIENCE):
            for number in count():
                child.start(Turn("t.0", number, "split", "A", 0, msgspec.Raw(b"{}")), None)
                with suppress(TimeoutError):
                    if isinstance(answer := await asyncio.wait_for(answers.get(), 0.2), Move):
                        break
    finally:
        await child.unload()
    assert answer.turn > 0 and bytes(answer.move) == b'{"action":"reject"}'


async def test_a_folder_with_an_executable_practises(live, processes, tmp_path):
    write(tmp_path, {"mine/run": REJECTING_SH})
    line = f"bot mine --practice challenge --against thirds --matches 2 --server {live.url}"
    done = await asyncio.to_thread(processes.run, *line.split())
    (row,) = [line.split() for line in done.stdout.splitlines() if " mine " in line]
    assert row[-4:] == ["2", "0%", "0", "0"]
