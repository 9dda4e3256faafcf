import asyncio

import pytest

from parley_bots.classic import linear, thirds
from tests.cluster.conftest import require
from tests.support.backends import PgBouncer
from tests.support.live import live_server


@pytest.mark.slow
async def test_a_node_works_through_pgbouncer_in_transaction_mode(postgres, database, nats):
    require("pgbouncer")
    with PgBouncer(postgres) as pooler:
        async with live_server(pooler.url, bus=nats.url) as live:
            info = await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=4)
            assert (info["status"], info["played"]) == ("finished", 4)
            pages = await asyncio.gather(*(live.matches() for _ in range(30)))
            assert {len(page) for page in pages} == {4}
