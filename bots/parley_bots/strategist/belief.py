"""Styles of play, and a joint belief about the other seat's values and its style."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, Self

import msgspec
import numpy as np

from parley_bots.strategist.board import Board, Floats, Indices
from parley_bots.strategist.position import CUES, Choice, Position, certain_rounds, replay, stage_of
from parley_protocol.split import SplitRules

_SURPRISE = 0.03
"""The chance that a move follows no style, so that one odd move can't rule out the truth."""
_FIRST_CHOICES, _LAST_CHOICES = 4, 12
_SURE = 30
"""Log odds are cut off here, short of where single precision overflows."""
_Table = dict[str, list[list[float]]]
"""[stage][style] for each cue."""


class _Stored(msgspec.Struct):
    version: Literal[1]
    prior: list[float]
    proposing: _Table
    accepting: _Table


@dataclass(frozen=True)
class Styles:
    """How strongly each kind of opponent follows each cue, as logit weights that are [cue, stage, style]."""

    prior: Floats
    proposing: Floats
    accepting: Floats

    def likelihood(self, choice: Choice) -> Floats:
        """[style, list]: the chance of something that they did."""
        cues, stage = choice.position.cues_by_list, stage_of(choice.position.board.view.rules, choice.turn)
        if choice.kind == "refusal":
            return 1 - _logistic(self.accepting[:, stage].T @ cues[choice.row])
        urges = self.proposing[:, stage].T @ cues
        odds = np.exp(np.maximum(urges - urges.max(axis=0), -_SURE))
        likelihood: Floats = odds[choice.row] / odds.sum(axis=0)
        return likelihood

    def urge_to_propose(self, position: Position, stage: int, styles: Indices) -> Floats:
        """[split, a, b], with a style for each b: the log odds that they claim each split."""
        return _weigh(position, self.proposing[:, stage].take(styles, axis=1))

    def chance_to_accept(self, position: Position, stage: int, styles: Indices) -> Floats:
        """[split, a, b], with a style for each b."""
        return _logistic(_weigh(position, self.accepting[:, stage].take(styles, axis=1)))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        stored = msgspec.json.decode(data, type=_Stored)
        tables = ([table[cue] for cue in CUES] for table in (stored.proposing, stored.accepting))
        return cls(np.array(stored.prior), *(np.array(table, np.float32) for table in tables))

    def encode(self) -> bytes:
        tables = (weights.astype(float).round(2).tolist() for weights in (self.proposing, self.accepting))
        named = (dict(zip(CUES, table, strict=True)) for table in tables)
        stored = msgspec.json.encode(_Stored(1, self.prior.round(4).tolist(), *named))
        return stored.replace(b"],", b"],\n") + b"\n"


class Belief:
    """Bayes' rule over every claim that they made and every offer that they refused."""

    def __init__(self, board: Board, styles: Styles | None = None) -> None:
        self.board = board
        self.styles = styles or fitted_styles(board.view.rules)
        choices, self.position = replay(board)
        # The middle of a long match mostly repeats itself.
        del choices[_FIRST_CHOICES:-_LAST_CHOICES]
        weights = np.outer(self.styles.prior, np.ones(len(board.their_values)))
        for choice in choices:
            options = 2 if choice.kind == "refusal" else len(board.splits)
            weights *= (1 - _SURPRISE) * self.styles.likelihood(choice) + _SURPRISE / options
        self.weights: Floats = weights / weights.sum()
        """[style, list]: the probability of each pair."""

    @property
    def expected_values(self) -> dict[str, float]:
        """What one of each item is worth to them."""
        means = np.average(self.board.their_values, axis=0, weights=self.weights.sum(axis=0))
        return dict(zip(self.board.view.pool, means.tolist(), strict=True))

    @property
    def expected_shares(self) -> Floats:
        """[split]: their share."""
        means: Floats = np.average(self.board.their_shares, axis=0, weights=self.weights.sum(axis=0))
        return means

    def imagine(self, count: int) -> tuple[Indices, Indices]:
        """The styles and value lists of that many opponents, spread evenly over the belief."""
        marks = (np.arange(count) + self.board.chance.random()) / count
        cells = self.weights.T.cumsum()[:-1].searchsorted(marks)
        lists, styles = np.divmod(cells, len(self.weights))
        return styles, lists


def fitted_styles(rules: SplitRules) -> Styles:
    """What `python -m tuning.fit` learnt from the sparring partners."""
    return _load("known_deadline" if certain_rounds(rules) == rules.rounds else "secret_deadline")


@cache
def _load(name: str) -> Styles:
    return Styles.decode((files("parley_bots.strategist") / "fitted" / f"{name}.json").read_bytes())


def _weigh(position: Position, weights: Floats) -> Floats:
    total: Floats = np.zeros((), np.float32)
    for group in position.cues:
        total = total + np.einsum("ckab,cb->kab", group, weights[: len(group)])
        weights = weights[len(group) :]
    return total


def _logistic(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, _SURE)))
    return chances
