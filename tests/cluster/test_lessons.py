"""A lesson whose people and host use a node that does not own it."""

import pytest

from tests.cluster.test_nodes import held_by, pair, start_node  # noqa: F401
from tests.hosting.events import verified
from tests.lessons.support import open_lesson, pairs_in_play, play, terms


@pytest.mark.slow
async def test_a_lesson_runs_across_nodes(pair):  # noqa: F811
    people = await open_lesson(pair[0], ["ann", "bob"])
    people |= {name: await pair[1].raw_bot(name) for name in ("cy", "di")}
    other = next(node for node in pair if "t" not in held_by(node))
    await other.control("start")
    (first, second), (leaver, partner) = await pairs_in_play(other)
    await play(other, people, first, "propose", terms("Middle", "Long", "Yes"))
    await play(other, people, second, "accept")
    await other.control("replace", name=leaver)
    await play(other, people, partner, "walk_away")
    await other.control("pair-again")
    await other.control("end")

    await verified(other)
    debriefs = [await node.get("/api/tournaments/t/debrief", round=1) for node in pair]
    assert debriefs[0] == debriefs[1]
    assert [match["joint"] for match in debriefs[0]["matches"]] == [90, 29]
