"""The plans worth weighing at one point of a debate, and how each party is likely to vote on them."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from parley_bots.council.beliefs import Belief, features_of
from parley_games.council.plans import Catalog, Floats, Plans, Rows, catalog_of
from parley_protocol.council import CouncilEntry, CouncilSetup, CouncilView

_MOST_CANDIDATES = 3_000
_FRESH_OPTIONS = 1.0
"""How many options of a blend, on average, come from neither parent."""
_one_at_a_time = threading.Lock()


class Forecast:
    def __init__(self, setup: CouncilSetup, history: Sequence[CouncilEntry]) -> None:
        self._setup = setup
        catalog = catalog_of(setup.agenda)
        rows = _candidates(catalog, history)
        features = features_of(catalog, rows)
        beliefs = {seat: Belief(catalog, history, seat) for seat in setup.members}
        self.plans = Plans(catalog, rows)
        self.approvals = {seat: belief.approval(rows, features) for seat, belief in beliefs.items()}
        self.utilities = [belief.utility(rows) for belief in beliefs.values()]

    def chance_of_passing(self, sure_of: str | None = None) -> Floats:
        """`sure_of` is a seat that will vote yes."""
        # Row n is the chance that exactly n parties have refused so far, none of them with a veto.
        refusals = np.zeros((len(self.approvals) - self._setup.quorum + 1, len(self.plans)))
        refusals[0] = 1
        for seat, approval in self.approvals.items():
            if seat != sure_of:
                one_more = refusals[:-1] * (1 - approval)
                refusals *= approval
                if not self._setup.members[seat].veto:
                    refusals[1:] += one_more
        return np.asarray(refusals.sum(axis=0))


def forecast_of(view: CouncilView) -> Forecast:
    """It rests on public facts alone, so the delegates of one table can share the work."""
    with _one_at_a_time:
        return _forecast_of(msgspec.json.encode((view.setup, view.history)))


@lru_cache(maxsize=32)
def _forecast_of(public: bytes) -> Forecast:
    return Forecast(*msgspec.json.decode(public, type=tuple[CouncilSetup, list[CouncilEntry]]))


def _candidates(catalog: Catalog, history: Sequence[CouncilEntry]) -> Rows:
    """Every plan if they are few; else those already tabled, and blends of two of them."""
    if catalog.plan_count <= _MOST_CANDIDATES:
        return Plans(catalog).rows(np.arange(catalog.plan_count))
    tabled = np.array([catalog.row(entry.plan) for entry in history if entry.plan is not None])
    # A fixed seed, so that the same request always gets the same debate.
    rng = np.random.default_rng(len(history))
    shape = _MOST_CANDIDATES, len(catalog.spans)
    mothers, fathers = tabled[rng.integers(len(tabled), size=(2, _MOST_CANDIDATES))]
    blends = np.where(rng.random(shape) < 0.5, mothers, fathers)
    fresh = rng.integers([span.start for span in catalog.spans], [span.stop for span in catalog.spans], shape)
    return np.vstack([tabled, np.where(rng.random(shape) < _FRESH_OPTIONS / shape[1], fresh, blends)])
