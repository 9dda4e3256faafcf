"""The short cuts that keep a large field from holding the event loop give what the long way gives."""

import asyncio
import threading
from collections import Counter

import msgspec
import pytest

from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.matches.log import Stop
from parley_server.referee.referee import Referee
from parley_server.referee.requests import entries, queries
from parley_server.referee.scheduling.formats import RoundRobin
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.storage.snapshots import Saved, StoredTournament
from tests.support.live import HOST

PLUGINS = Plugins()


def opened(names, **settings):
    referee = Referee(PLUGINS)
    state = new_state(Settings(id="t", **settings), "tournament", PLUGINS, "secret", 0)
    tournament = referee.load(Saved(msgspec.json.encode(StoredTournament(state))))
    for name in names:
        controls.admit(tournament, name, None, "")
    return referee, tournament


def deal_all(referee, tournament):
    for name in tournament.state.entrants:
        referee.on_presence(Presence(name, name, 1_000))
    referee.flush()
    return [match.deal.lineup for match in tournament.matches.live.values()]


def test_dealing_stops_when_its_time_is_up_and_goes_on_in_the_next_round():
    referee, tournament = opened("ab", matches_per_pair=5)
    controls.start(tournament)
    for name in "ab":
        referee.on_presence(Presence(name, name, 10))
    for dealt in (1, 2):
        referee.flush(lambda: False)
        assert len(tournament.matches.live) == dealt
    referee.flush()
    assert len(tournament.matches.live) == 5


@pytest.mark.parametrize("late", ["", "e"])
def test_a_drafted_start_deals_what_a_plain_one_does_even_if_someone_joins_meanwhile(late):
    plain, drafted = opened("abcd" + late, matches_per_pair=3), opened("abcd", matches_per_pair=3)
    draft = drafted[1].stages.drafting()
    for name in late:
        controls.admit(drafted[1], name, None, "")
    draft()
    for _, tournament in (plain, drafted):
        controls.start(tournament)
    assert deal_all(*drafted) == deal_all(*plain) != []


def test_latecomers_and_a_reinstatement_get_the_schedule_of_a_punctual_field():
    punctual, late = opened("abcde", matches_per_pair=3), opened("abc", matches_per_pair=3)
    for _, tournament in (punctual, late):
        controls.start(tournament)
    controls.disqualify(tournament, "b", "")
    for name in "dbe":
        controls.admit(tournament, name, None, "")
    assert tournament.schedule.scheduled == 30
    assert Counter(deal_all(*late)) == Counter(deal_all(*punctual))


def test_asking_for_ones_status_does_not_correct_a_large_field_afresh():
    class Counted(RoundRobin):
        asked = 0

        def corrections(self, meetings):
            self.asked += 1
            return {}

    PLUGINS.formats.add("counted", counted := Counted())
    names = [f"bot {number}" for number in range(72)]
    referee, tournament = opened(names, format="counted", matches_per_pair=2, concurrency=10_000)
    controls.start(tournament)
    deal_all(referee, tournament)
    *most, next_one, _ = tournament.matches.live.values()
    for match in most:
        tournament.matches.stop(match, Stop("no_deal", "", cause="time called"))
    shown, asked = queries.get_info(tournament).standings, counted.asked
    tournament.matches.stop(next_one, Stop("no_deal", "", cause="time called"))
    assert entries.get_status(tournament, shown[0].name, 0, "unlisted").standing
    assert counted.asked == asked > 0


async def test_the_server_answers_while_a_large_field_is_being_paired(live):
    pairing, go_on = threading.Event(), threading.Event()

    class Slow(RoundRobin):
        def fixtures(self, field):
            pairing.set()
            assert threading.current_thread() is not threading.main_thread()
            go_on.wait()
            return super().fixtures(field)

    live.server.services.plugins.formats.add("slow", Slow())
    await live.create(format="slow", matches_per_pair=1)
    names = [f"Student {number}" for number in range(60)]
    await live.http.post("/api/tournaments/t/roster", content="\n".join(["name", *names]), headers=HOST)
    await asyncio.gather(*[live.control("admit", name=name) for name in names])
    start = live.spawn(live.control("start"))
    try:
        await asyncio.to_thread(pairing.wait)
        assert (await live.info())["status"] == "open"
    finally:
        go_on.set()
    assert (await start)["scheduled"] == 60 * 59 // 2
