"""The plans worth weighing at one point of a debate, and how each party is likely to vote on them.

A party is modelled as a weight for each option and a threshold. Every stance, wish and proposal in the
transcript is evidence that some sum of these is positive, so a Bayesian logistic regression fits them.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np

from parley_games.council.plans import Catalog, Floats, Plans, Rows, catalog_of
from parley_protocol.council import CouncilEntry, CouncilSetup, CouncilView, Critique, Plan

_WEIGHT_SPREAD = 2.5
_THRESHOLD_SPREAD = 4.0
_NEWTON_STEPS = 8
_TRUST = 0.995
"""That a party stands by what it said of this very plan."""
_MOST_CANDIDATES = 3_000
_FRESH_OPTIONS = 1.0
"""How many options of a blend, on average, come from neither parent."""
_one_at_a_time = threading.Lock()


class Belief:
    def __init__(self, catalog: Catalog, history: Sequence[CouncilEntry], seat: str) -> None:
        self._catalog = catalog
        self._verdicts: dict[tuple[int, ...], bool] = {}
        self._hints: list[list[int]] = []
        """Plans that its objections point to."""
        self._rankings: list[tuple[int, int]] = []
        """An option, and one that it likes less."""
        proposals: dict[str, Plan] = {}
        for entry in history:
            if entry.phase == "proposal" and entry.plan is not None:
                proposals[entry.seat] = entry.plan
            if entry.seat == seat:
                if entry.plan is not None:
                    self._hear_offer(entry.plan, is_first=not self._verdicts)
                for proposer, critique in (entry.critiques or {}).items():
                    self._hear_critique(proposals[proposer], critique)
        self._weights, self._covariance = _fit(self._evidence())

    def approval(self, rows: Rows, features: Floats) -> Floats:
        """The chance that the party would ratify each plan."""
        variance = np.einsum("ij,ij->i", features @ self._covariance, features)
        chance = _sigmoid(features @ self._weights / np.sqrt(1 + np.pi * variance / 8))
        judged = _features(self._catalog, np.array(list(self._verdicts), np.intp))
        same, verdict = np.nonzero(features @ judged.T > rows.shape[1])
        chance[same] = np.where(list(self._verdicts.values()), _TRUST, 1 - _TRUST)[verdict]
        return chance

    def utility(self, rows: Rows) -> Floats:
        """A rough one: the plan's place between the party's worst and its best."""
        low = sum(self._weights[span].min() for span in self._catalog.spans)
        high = sum(self._weights[span].max() for span in self._catalog.spans)
        return np.asarray((self._weights[rows].sum(axis=1) - low + 1) / (high - low + 1))

    def _hear_offer(self, plan: Plan, is_first: bool) -> None:
        row = self._catalog.row(plan)
        self._verdicts[tuple(row)] = True
        # An opening bid is taken to be the party's ideal.
        if is_first:
            for chosen, span in zip(row, self._catalog.spans, strict=True):
                self._rankings += [(chosen, other) for other in span if other != chosen]

    def _hear_critique(self, plan: Plan, critique: Critique) -> None:
        self._verdicts[tuple(self._catalog.row(plan))] = critique.stance != "object"
        for issue, option in critique.changes.items():
            numbers = self._catalog.numbers
            self._rankings.append((numbers[issue, option], numbers[issue, plan[issue]]))
        if critique.stance == "object" and critique.changes:
            self._hints.append(self._catalog.row(plan | critique.changes))

    def _evidence(self) -> Floats:
        plans = _features(self._catalog, np.array([*self._verdicts, *self._hints], np.intp))
        plans[: len(self._verdicts)] *= np.where(list(self._verdicts.values()), 1, -1)[:, None]
        better, worse = np.array(self._rankings, np.intp).reshape(-1, 2).T
        options = np.eye(plans.shape[1])
        return np.vstack([plans, options[better] - options[worse]])


def _features(catalog: Catalog, rows: Rows) -> Floats:
    """A 1 for each option in the plan, and a last 1 for the threshold."""
    features = np.zeros((len(rows), len(catalog.options) + 1))
    np.put_along_axis(features, rows, 1, axis=1)
    features[:, -1] = 1
    return features


def _fit(evidence: Floats) -> tuple[Floats, Floats]:
    """The likeliest weights under a Gaussian prior, and their covariance by Laplace's approximation."""
    prior = np.full(evidence.shape[1], _WEIGHT_SPREAD**-2)
    prior[-1] = _THRESHOLD_SPREAD**-2
    weights = np.zeros(len(prior))
    for _ in range(_NEWTON_STEPS):
        doubt = _sigmoid(-evidence @ weights)
        curvature = (evidence.T * doubt * (1 - doubt)) @ evidence + np.diag(prior)
        step = np.linalg.solve(curvature, evidence.T @ doubt - prior * weights)
        weights += step
        if np.abs(step).max() < 0.1:
            break
    return weights, np.linalg.inv(curvature).astype(float)


def _sigmoid(values: Floats) -> Floats:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


class Forecast:
    def __init__(self, setup: CouncilSetup, history: Sequence[CouncilEntry]) -> None:
        self._setup = setup
        catalog = catalog_of(setup.agenda)
        rows = _candidates(catalog, history)
        features = _features(catalog, rows)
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
