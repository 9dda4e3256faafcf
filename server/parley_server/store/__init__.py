"""Where tournaments are kept. The store is the truth; everything else can be rebuilt from it."""

from parley_server.store.base import MatchFilter, Store, StoreError

__all__ = ["MatchFilter", "Store", "StoreError"]
