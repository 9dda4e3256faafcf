"""A tournament keeps the ranking that it started under."""

import pytest
from msgspec import Raw
from msgspec.structs import replace

from parley_protocol.tournaments import Settings
from parley_server.referee.creation import new_state
from parley_server.referee.matches.log import Deal, MatchLog
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.standings.migrations import scoreboard_as_started
from tests.hosting.events import PLUGINS

# Only the first meets everyone, and the next two tie.
SCORES = {"ab": (3, 1), "ac": (3, 1), "ad": (4, 0)}


def scoreboard(version, format="round_robin", **fields):
    state = new_state(Settings(id="t", format=format, finalists=2), "tournament", PLUGINS, "secret", 0)
    state = replace(state, ranking_version=version, entrants=dict.fromkeys("abcd", "party"), **fields)
    board = scoreboard_as_started(state, Rulebook(state, PLUGINS))
    for number, (lineup, scores) in enumerate(SCORES.items()):
        deal = Deal(0, tuple(lineup), 0, Raw(b"null"), 0)
        board.add(MatchLog(number, deal, [], None, "deal", dict(zip("AB", scores, strict=True))))
    return board


@pytest.mark.parametrize(("version", "finalists"), [(1, "ab"), (2, "abc"), (3, "abc")])
def test_a_tie_reaches_the_final_since_ranking_2(version, finalists):
    assert scoreboard(version).qualifiers() == list(finalists)


@pytest.mark.parametrize(("version", "mean"), [(1, None), (2, 1), (3, 1)])
def test_a_finalist_that_never_played_the_final_keeps_its_mean_since_ranking_2(version, mean):
    rows = scoreboard(version, status="finished", finalists=["b"]).standings()
    assert (rows[0].name, rows[0].plain_mean) == ("b", mean)


@pytest.mark.parametrize(("version", "minimum", "by_low"), [(1, 0, False), (2, 30, False), (3, 30, True)])
def test_what_a_ladder_ranks_by(version, minimum, by_low):
    board = scoreboard(version, "ladder")
    assert (board.standings()[0].matches_to_rank, board.ranks_by_low) == (minimum, by_low)


@pytest.mark.parametrize(("version", "is_corrected"), [(1, False), (2, False), (3, True)])
def test_means_are_corrected_for_missed_opponents_since_ranking_3(monkeypatch, version, is_corrected):
    monkeypatch.setitem(SCORES, "bc", (5, 2))
    assert any(row.correction for row in scoreboard(version).standings()) == is_corrected
