"""What the transcript says of one party, for those who can't see its secrets.

A party is modelled as a weight for each option and a threshold. Every stance, wish and proposal is evidence
that some sum of these is positive, so a Bayesian logistic regression fits them.
"""

from collections.abc import Sequence

import numpy as np

from parley_games.council.plans import Catalog, Floats, Rows
from parley_protocol.council import CouncilEntry, Critique, Plan

_WEIGHT_SPREAD = 2.5
_THRESHOLD_SPREAD = 4.0
_NEWTON_STEPS = 8
_TRUST = 0.995
"""That a party stands by what it said of this very plan."""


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
        judged = features_of(self._catalog, np.array(list(self._verdicts), np.intp))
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
            numbers = self._catalog.numbers[issue]
            self._rankings.append((numbers[option], numbers[plan[issue]]))
        if critique.stance == "object" and critique.changes:
            self._hints.append(self._catalog.row(plan | critique.changes))

    def _evidence(self) -> Floats:
        plans = features_of(self._catalog, np.array([*self._verdicts, *self._hints], np.intp))
        plans[: len(self._verdicts)] *= np.where(list(self._verdicts.values()), 1, -1)[:, None]
        better, worse = np.array(self._rankings, np.intp).reshape(-1, 2).T
        options = np.eye(plans.shape[1])
        return np.vstack([plans, options[better] - options[worse]])


def features_of(catalog: Catalog, rows: Rows) -> Floats:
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
