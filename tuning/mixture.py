"""Fitting a mixture of logit models by maximum likelihood, with Adam on minibatches."""

from dataclasses import dataclass

import numpy as np

from parley_bots.strategist.belief import Styles
from parley_bots.strategist.board import Floats, Indices
from parley_bots.strategist.position import CUES, STAGES
from tuning.evidence import Decisions, Evidence

_BATCH = 256
_PACE = 0.06
_SHRINKAGE = 0.15
"""The precision of a normal prior on each part of a weight, for cues scaled to a like spread."""


class _Adam:
    def __init__(self, values: Floats) -> None:
        self.values = values
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)

    def climb(self, slope: Floats, pace: float) -> None:
        self._mean += 0.1 * (slope - self._mean)
        self._square += 0.02 * (slope**2 - self._square)
        self.values += pace * self._mean / (np.sqrt(self._square) + 1e-8)


class _Logits:
    """A weight is the sum of four parts: common, the stage's, the style's and its own.

    So a rare style at a rare stage borrows from its neighbours.
    """

    def __init__(self, decisions: Decisions, styles: int, chance: np.random.Generator) -> None:
        self._decisions = decisions
        self._scales = 0.5 / (decisions.cues[decisions.available == 0].std(axis=0) + 0.01)
        cues = len(CUES)
        shapes = (1, cues, 1), (STAGES, cues, 1), (1, cues, styles), (STAGES, cues, styles)
        self._parts = [_Adam(chance.normal(0, 0.1, shape).astype(np.float32)) for shape in shapes]

    @property
    def weights(self) -> Floats:
        """[stage, cue, style]"""
        weights: Floats = sum(part.values for part in self._parts) * self._scales[:, None]
        return weights

    def judge(self, matches: Indices, stages: Indices) -> tuple[Floats, Floats]:
        """The log likelihoods [match, style], and their slopes [match, round, cue, style]."""
        cues, taken = self._decisions.cues[matches], self._decisions.taken[matches][..., None, None]
        urges = cues @ self.weights[stages] + self._decisions.available[matches][..., None]
        chances = np.exp(np.maximum(urges - urges.max(axis=2, keepdims=True), -40))
        chances /= chances.sum(axis=2, keepdims=True)
        fits = np.log(np.take_along_axis(chances, taken, axis=2)).sum(axis=(1, 2))
        return fits, np.take_along_axis(cues, taken, axis=2).swapaxes(2, 3) - cues.swapaxes(2, 3) @ chances

    def climb(self, slopes: Floats, stages: Indices, pace: float) -> None:
        total = np.array([slopes[stages == stage].sum(axis=0) for stage in range(STAGES)])
        total *= self._scales[:, None] * len(self._decisions.taken) / len(stages)
        for part in self._parts:
            shared = tuple(axis for axis in (0, 2) if part.values.shape[axis] == 1)
            shrinkage = _SHRINKAGE * (1 if shared else 10)
            part.climb(total.sum(axis=shared, keepdims=True) - shrinkage * part.values, pace)


@dataclass(frozen=True)
class Fit:
    styles: Styles
    log_likelihood: float
    """For a match, over the tenth of the evidence that was set aside."""


def fit(evidence: Evidence, styles: int, steps: int, seed: int) -> Fit:
    chance = np.random.default_rng(seed)
    models = _Logits(evidence.claims, styles, chance), _Logits(evidence.answers, styles, chance)
    prior = np.full(styles, 1 / styles)
    set_aside = len(evidence.stages) // 10
    for step in range(steps):
        matches = chance.integers(set_aside, len(evidence.stages), _BATCH)
        stages = evidence.stages[matches]
        fits, slopes = zip(*(model.judge(matches, stages) for model in models), strict=True)
        joint = sum(fits) + np.log(prior)
        membership = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)).astype(np.float32)
        for model, slope in zip(models, slopes, strict=True):
            model.climb(slope * membership[:, None, None], stages, _PACE * (1 - step / steps))
        prior += 0.01 * (0.9 * membership.mean(axis=0) + 0.1 / styles - prior)
    matches = np.arange(set_aside)
    joint = sum(model.judge(matches, evidence.stages[matches])[0] for model in models) + np.log(prior)
    likelihood = float(np.logaddexp.reduce(joint, axis=1).mean())
    return Fit(Styles(prior, *(model.weights.swapaxes(0, 1) for model in models)), likelihood)
