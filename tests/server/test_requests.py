"""What a request says of itself."""

import httpx2

from parley_arena.entrants.entrant import Entrant
from parley_arena.runs.local_referee import LocalReferee
from parley_arena.runs.pages import serving_pages
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.entrants import Entrants
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import Question, entries, queries


def test_no_request_that_changes_a_tournament_or_shows_a_seat_passes_for_a_query():
    requests = [queries.get_info, controls.pause, HostedEntries.withdraw, Entrants.leave, entries.get_seat]
    assert [each for each in requests if Question.of(each, (), {}).is_query] == [queries.get_info]


async def test_the_page_of_a_watched_run_in_pairs_gets_its_round():
    state = new_state(Settings(id="t", format="pairs"), "tournament", Plugins(), "secret", 0)
    local = LocalReferee(state, [Entrant(name, lambda view: None) for name in "ab"])
    async with serving_pages() as pages, httpx2.AsyncClient(trust_env=False) as http:
        page = await pages.show(local)
        reply = await http.get(page.replace("/tournaments", "/api/tournaments") + "/round")
    assert reply.json()["number"] == 1
