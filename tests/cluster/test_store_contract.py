"""What every store promises, and then what one that is shared promises besides."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from parley_server.referee.storage.snapshots import Archived, Saved, Write, lineup_column
from parley_server.store import MatchFilter, StoreError
from parley_server.store import postgres as postgres_store
from parley_server.store.postgres import PostgresStore
from parley_server.store.sqlite import SqliteStore
from tests.support.live import until


def write(sequence, *archived, tournament="t", snapshot=None, finished=False):
    page = None if snapshot else b"page %d" % sequence
    return Write(tournament, sequence, b"summary %d" % sequence, finished, snapshot, page, archived)


def match(position, *names, ending="deal"):
    return Archived(100 - position, position, lineup_column(names), ending, b"log \0\xff %d" % position)


async def own(store, tournament="t", listed=True):
    assert await store.create(tournament, f"new {tournament}".encode(), b"first", listed)
    assert await store.acquire(tournament) == Saved(b"first", [], 0)


async def reload(store):
    await store.release("t")
    return await store.acquire("t")


@pytest.fixture(params=["sqlite", "postgres"])
def opener(request, tmp_path):
    if request.param == "sqlite":
        return lambda: SqliteStore.open(str(tmp_path / "parley.db"))
    url = request.getfixturevalue("database")
    return lambda: PostgresStore.open(url)


@pytest.fixture
async def store(opener):
    opened = await opener()
    yield opened
    await opened.close()


async def test_an_id_is_taken_once_and_only_listed_tournaments_are_listed(store):
    for tournament, listed in [("b", True), ("private", False), ("a", True)]:
        await own(store, tournament, listed)
    assert not await store.create("a", b"again", b"again", True)
    assert await store.summaries() == [b"new a", b"new b"]
    assert [await store.exists(each) for each in ("private", "A")] == [True, False]
    assert await store.acquire("nothing") is None


async def test_deleting_takes_all_of_one_tournament_and_nothing_of_another(store):
    for each in ("t", "at", "T"):
        await own(store, each)
        await store.commit([write(1, match(1, "ada"), tournament=each)])
        await store.put_documents({(f"roster/{each}", "ada"): b"1", (f"uploads/{each}", "ada"): b"2"})
    await store.add_document("t", "key", b"nobody's")
    assert [await store.delete("t"), await store.delete("t")] == [True, False]
    assert await store.commit([write(2, match(2, "ada"))], {"at"}) == {"t"}
    await own(store)
    assert await store.matches("t", None, 9, MatchFilter()) == []
    assert await store.documents("roster/t") == await store.documents("uploads/t") == {}
    assert await store.document("t", "key") == b"nobody's"
    for each in ("at", "T"):
        assert await store.match(each, 99) and await store.documents(f"uploads/{each}") == {"ada": b"2"}


async def test_pages_extend_the_journal_and_a_snapshot_replaces_it(store):
    await own(store)
    for sequence in (1, 2):
        assert await store.commit([write(sequence)]) == set()
    assert await reload(store) == Saved(b"first", [b"page 1", b"page 2"], 2)
    await store.commit([write(3, snapshot=b"second")])
    await store.commit([write(4)], {"t"})
    assert await reload(store) == Saved(b"second", [b"page 4"], 4)
    assert await store.summaries() == [b"summary 4"]


async def test_a_repeated_commit_is_stored_once_even_while_the_first_is_under_way(store):
    await own(store)
    writes = [write(1, match(1, "ada", "bob"))]
    assert await asyncio.gather(*(store.commit(writes) for _ in range(4))) == [set()] * 4
    assert len(await store.matches("t", None, 10, MatchFilter())) == 1
    assert (await reload(store)).journal == [b"page 1"]


async def test_a_commit_is_all_or_nothing(store):
    await own(store)
    await own(store, "u")
    with pytest.raises(StoreError):
        await store.commit([write(1, match(1)), write(1, match(1), match(1), tournament="u")])
    assert await store.match("t", 99) is None
    assert await reload(store) == Saved(b"first", [], 0)


async def test_matches_are_filtered_and_paged(store):
    await own(store)
    rows = [match(1, "ada", "bob"), match(2, "adam", "b%"), match(3, "b%", "ada", ending="no_deal")]
    await store.commit([write(1, *rows)])

    async def positions(after=None, limit=10, **where):
        return [position for position, _ in await store.matches("t", after, limit, MatchFilter(**where))]

    assert await store.match("t", 98) == rows[1].log
    assert await positions() == [1, 2, 3]
    assert await positions(after=1, limit=1) == [2]
    assert await positions(newest_first=True) == [3, 2, 1]
    assert await positions(after=3, newest_first=True) == [2, 1]
    assert await positions(names=("ada",)) == [1, 3]
    assert await positions(names=("b%",)) == [2, 3]
    assert await positions(names=("ada", "b%")) == await positions(ending="no_deal") == [3]
    assert await positions(names=("\0",)) == []


async def test_a_large_commit_is_stored_whole(store):
    await own(store)
    await store.commit([write(1, *(match(n, "ada") for n in range(1, 6_001)), snapshot=bytes(3 << 20))])
    assert len(await store.matches("t", None, 10_000, MatchFilter())) == 6_000
    assert len((await reload(store)).snapshot) == 3 << 20


async def test_documents(store):
    claims = await asyncio.gather(*(store.add_document("c", "é", b"%d" % n) for n in range(5)))
    assert set(claims) == {await store.document("c", "é")}
    await store.put_documents({("c", "a"): b"", ("c", "Z"): b"z", ("d", "a"): b"other"})
    assert list(await store.documents("c")) == ["Z", "a", "é"]
    await store.put_documents({("c", "é"): None, ("c", "Z"): b"new", ("c", "never"): None})
    await store.put_documents({})
    assert await store.documents("c") == {"Z": b"new", "a": b""}
    assert await store.document("c", "\0") is None


async def test_after_closing_what_is_unfinished_awaits_an_owner(opener):
    first = await opener()
    for tournament in ("t", "over", "a"):
        await own(first, tournament)
    await first.commit([write(1), write(1, tournament="over", finished=True)])
    assert await first.unowned() == []
    await first.close()
    second = await opener()
    assert await second.unowned() == ["t", "a"]
    assert (await second.acquire("t")).journal == [b"page 1"]
    assert await second.unowned() == ["a"]
    await second.close()


@pytest.fixture
async def nodes(database):
    """Three stores on one database, which they open, and so set up, at the same moment."""
    async with AsyncExitStack() as stack:
        stores = await asyncio.gather(*(PostgresStore.open(database) for _ in range(3)))
        for each in stores:
            stack.push_async_callback(each.close)
        yield stores


async def expire_leases(store):
    await store.pool.execute("UPDATE parley.tournaments SET leased_until = now() - interval '1 second'")


async def test_of_several_nodes_one_acquires(nodes):
    await nodes[0].create("t", b"", b"first", True)
    for _ in range(2):
        assert sum(map(bool, await asyncio.gather(*(each.acquire("t") for each in nodes)))) == 1
        await expire_leases(nodes[0])


async def test_an_owner_that_was_replaced_can_do_nothing(nodes):
    old, new, third = nodes
    for tournament in ("t", "read", "released", "kept"):
        await own(old, tournament)
    await expire_leases(old)
    for tournament in ("t", "read", "released"):
        assert await new.acquire(tournament)

    assert await old.renew() == {"t", "read", "released"}
    await old.release("released")
    assert await old.commit([write(1, match(1)), write(1, tournament="kept")], {"read"}) == {"t", "read"}

    assert await third.unowned() == []
    assert await third.match("t", 99) is None
    assert await reload(new) == Saved(b"first", [], 0)
    assert b"summary 1" in await third.summaries()


async def test_a_lease_runs_out_by_itself(database, monkeypatch):
    monkeypatch.setattr(postgres_store, "LEASE_SECONDS", 0.05)
    store = await PostgresStore.open(database)
    await own(store)
    assert await until(store.unowned) == ["t"]
    await store.close()


async def test_a_newer_schema_is_refused(nodes, database):
    await nodes[0].pool.execute("UPDATE parley.version SET version = 99")
    with pytest.raises(StoreError, match="version 99, from a newer Parley"):
        await PostgresStore.open(database)
