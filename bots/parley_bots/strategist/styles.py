"""Styles of play: how strongly each kind of opponent follows each cue, at each stage of a match."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, Self

import msgspec
import numpy as np

from parley_bots.strategist.board import Floats, Indices
from parley_bots.strategist.position import CUES, Choice, Position, certain_rounds, stage_of
from parley_protocol.split import SplitRules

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
    """A mixture of logit models. The weights are [cue, stage, style]."""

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
