import pytest

from parley_protocol.errors import Refusal


async def test_a_deleted_tournament_ends_for_its_bots_and_frees_its_id(live):
    await live.create(title="first")
    ada, _ = await live.raw_bot("ada"), await live.raw_bot("bo")
    await live.control("start")
    services = live.server.services
    await services.tournaments.delete("t")
    await ada.skip_to("finished")
    assert not services.node.referee.tournaments
    assert (await live.http.get("/api/tournaments/t")).status_code == 404
    with pytest.raises(Refusal, match="there is no tournament"):
        await services.tournaments.delete("t")
    info = await live.create(title="second")
    assert (info["title"], info["status"], await live.matches()) == ("second", "open", [])
