import asyncio
from dataclasses import replace

from parley_bots.classic import linear, thirds
from parley_games.split import CHALLENGE
from parley_games.split.game import Split
from tests.support.live import HOST


async def test_a_match_is_analysed_once_and_a_reused_id_anew(live):
    analysed = []

    class Counting(Split):
        def analyse(self, state):
            analysed.append(state)
            return {"call": len(analysed)}

    live.server.services.plugins.games.add("counting", replace(CHALLENGE, game=Counting()))
    for call in (1, 2):
        await live.play_out({"ada": linear, "bob": thirds}, game="counting", matches_per_pair=1)
        replies = await asyncio.gather(*[live.get("/api/matches/t.0/analysis") for _ in range(5)])
        assert replies == [{"call": call}] * 5
        await live.http.delete("/api/tournaments/t", headers=HOST)
