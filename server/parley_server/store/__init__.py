"""Where tournaments are kept. The store is the truth; everything else can be rebuilt from it."""

from parley_server.store.base import MatchFilter, Store, StoreError
from parley_server.store.sqlite import SqliteStore

__all__ = ["MatchFilter", "Store", "StoreError", "open_store"]


async def open_store(location: str) -> Store:
    if "://" in location:
        raise StoreError(f"--db takes a file's path, not a {location.partition('://')[0]}:// URL")
    return await SqliteStore.open(location)
