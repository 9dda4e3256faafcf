"""The format `pairs` by itself."""

from collections import Counter

import pytest

import parley_arena as arena
from parley_protocol import Field
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings
from parley_server.referee.scheduling.pairs import PAIRS

BOT = "house:linear"


def draw(entrants, earlier=(), seed=0, seats=None):
    roles = entrants if isinstance(entrants, dict) else dict.fromkeys(entrants, "party")
    seats = seats or {"A": "party", "B": "party"}
    field = Field(Settings(id="t"), seats, roles, {"party": BOT}, earlier=earlier, seed=seed)
    return [fixture.lineup for fixture in PAIRS.fixtures(field)]


def students(count):
    return [f"student {number}" for number in range(count)]


@pytest.mark.parametrize("count", [1, 2, 5, 12, 13])
def test_everyone_keeps_a_seat_and_meets_the_whole_other_side_before_anyone_twice(count):
    names, earlier = students(count), []
    for seed in range((count + 1) // 2):
        lineups = draw(names, earlier, seed)
        assert Counter(name for lineup in lineups for name in lineup) == Counter(names + [BOT] * (count % 2))
        earlier += lineups
    assert len(set(earlier)) == len(earlier)
    firsts, seconds = map(set, zip(*earlier, strict=True))
    assert firsts.isdisjoint(seconds)


def test_the_draw_is_even_and_owes_nothing_to_the_order_of_entry():
    names = students(4)
    assert draw(names, seed=3) == draw(names[::-1], seed=3)
    counts = Counter(lineup for seed in range(1_200) for lineup in draw(names, seed=seed))
    assert len(counts) == 12 and all(150 < count < 250 for count in counts.values())


def test_bots_fill_in_for_one_sides_leavers_and_a_latecomer_joins_the_short_side():
    earlier = [("ann", "bob"), ("cy", "di"), ("ed", "flo")]
    lineups = draw(["ann", "bob", "di", "flo", "late"], earlier)
    assert sorted(first for first, _ in lineups) == ["ann", BOT, "late"]
    assert ("ann", "bob") not in lineups


def test_the_filler_plays_when_it_is_an_entrant_and_never_against_itself():
    for seed in range(20):
        assert sorted(*draw(["ann", BOT], seed=seed)) == ["ann", BOT]
        assert sorted(draw(["ann", "bob", BOT], seed=seed), key=lambda pair: pair[0] == BOT) in (
            [("ann", BOT), (BOT, "bob")],
            [("bob", BOT), (BOT, "ann")],
        )


def test_roles_decide_the_seats_where_they_differ():
    lineups = draw({"ann": "seller", "bob": "seller", "cy": "buyer"}, seats={"A": "buyer", "B": "seller"})
    assert [sorted(side) for side in zip(*lineups, strict=True)] == [["cy", "house:random"], ["ann", "bob"]]


def test_the_largest_class_is_paired_again():
    first = draw(students(500))
    assert len(set(first + draw(students(500), first, seed=1))) == 500


def test_a_local_run_plays_one_match_each(tmp_path):
    results = arena.tournament(["boulware", "conceder", "micro"], game="job-offer", format="pairs", seed=1)
    assert [row.matches for row in results.standings] == [1, 1, 1] and len(results.matches) == 2
    (tmp_path / "lesson.toml").write_text('format = "pairs"\nhold_open = true')
    with pytest.raises(Refusal, match="with hold_open, a tournament never ends by itself"):
        arena.tournament(["linear", "thirds"], config=tmp_path / "lesson.toml")
