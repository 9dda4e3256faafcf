"""The match as the other seat sees it: the cues that may draw it to a split, or put it off one.

Arrays here end in two free axes, a and b, which hold whatever the caller varies: value lists for the
belief, my proposals and imagined opponents for the planner. Broadcasting does the rest.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parley_bots.strategist.board import Board, Floats, Indices
from parley_protocol.split import SplitRules

STAGES = 10
"""The turns of a five-round match. Those of any other length are mapped onto them."""

_LEVELS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_HAIR = 0.005

CUES = (
    *("base", "share", "anything", "junk", "objects", *(f"reaches {level}" for level in _LEVELS)),
    *("my apparent share", "apparently mean", "apparently nothing", "far from my last"),
    "beats what they refused",
    *("far from their last", "claimed before", "matches their last", "beats their last", "concession"),
)
"""The names of `Position.cues`, in order."""


@dataclass(frozen=True)
class Position:
    board: Board
    share: Floats
    """[split, a, b]: theirs."""
    best_refused: Floats
    """[a, b]"""
    my_appetite: Floats
    """[item, a, b]: how much of each item I have claimed, over all my proposals."""
    from_values: Floats
    from_my_claims: Floats
    from_refusals: Floats
    from_their_claims: Floats

    @property
    def cues(self) -> tuple[Floats, ...]:
        """Groups of [cue, split, a, b]. They stay apart because most vary along only one free axis."""
        return self.from_values, self.from_my_claims, self.from_refusals, self.from_their_claims

    @property
    def cues_by_list(self) -> Floats:
        """[split, cue, list], for a position that varies by value list alone."""
        groups = [np.broadcast_to(group, (len(group), *self.share.shape)) for group in self.cues]
        return np.concatenate(groups)[:, :, 0].swapaxes(0, 1)

    @classmethod
    def opening(cls, board: Board) -> Self:
        """Before any move, with a value list for each b."""
        share = np.ascontiguousarray(board.their_shares.T[:, None], np.float32)
        junk = np.einsum("ki,li->kl", 1 - board.portions, board.their_values <= 0) / len(board.counts)
        objects = 1 - board.splits.sum(axis=1)[:, None, None] / board.counts.sum()
        ramps = (1 + 10 * (share - np.array(_LEVELS, np.float32).reshape(-1, 1, 1, 1))).clip(0, 1)
        return cls(
            board,
            share,
            best_refused=np.zeros_like(share[0]),
            my_appetite=np.full((len(board.counts), 1, 1), 0.05, np.float32),
            from_values=_group(np.ones_like(share), share, share > _HAIR, junk[:, None], objects, *ramps),
            from_my_claims=np.zeros((4, len(share), 1, 1), np.float32),
            from_refusals=np.zeros((1, *share.shape), np.float32),
            from_their_claims=np.zeros((5, *share.shape), np.float32),
        )

    def holding(self, lists: Indices) -> Self:
        """With these value lists along b."""
        varying = "share", "best_refused", "from_values", "from_refusals", "from_their_claims"
        return replace(self, **{name: getattr(self, name).take(lists, axis=-1) for name in varying})

    def after_refusing(self, rows: Indices) -> Self:
        """`rows` is [a, b], here and below."""
        portions = self.board.portions
        best_refused = np.maximum(self.best_refused, pick(self.share, rows))
        appetite = self.my_appetite + portions.T.take(rows, axis=1)
        # Most bots take it that I prize an item as much as I claim it.
        apparent = np.einsum("ki,iab->kab", portions, appetite / appetite.sum(axis=0))
        distances = self.board.distances.take(rows, axis=1)
        return replace(
            self,
            best_refused=best_refused,
            my_appetite=appetite,
            from_my_claims=_group(apparent, np.maximum(0.35 - apparent, 0), apparent < 0.06, distances),
            from_refusals=_group(self.share > best_refused + _HAIR),
        )

    def after_claiming(self, rows: Indices) -> Self:
        distances = self.board.distances.take(rows, axis=1)
        claimed = np.maximum(self.from_their_claims[1], distances == 0)
        concession = pick(self.share, rows) - self.share
        cues = _group(distances, claimed, concession < _HAIR, concession < -_HAIR, np.maximum(concession, 0))
        return replace(self, from_their_claims=cues)


class Choice(NamedTuple):
    """Something that the other seat did, and where it stood when it did."""

    kind: Literal["refusal", "claim"]
    position: Position
    turn: int
    row: int


def replay(board: Board) -> tuple[list[Choice], Position]:
    """Their choices so far, and where they stand now."""
    view, position, choices = board.view, Position.opening(board), []
    my_standing_claim = None
    for turn, entry in enumerate(view.history):
        if entry.seat == view.seat:
            my_standing_claim = entry.keep or my_standing_claim
            continue
        if my_standing_claim and entry.action != "accept":
            choices.append(Choice("refusal", position, turn, row := board.row(my_standing_claim)))
            position = position.after_refusing(np.array([[row]]))
        if entry.keep:
            choices.append(Choice("claim", position, turn, row := board.row(view.rest(entry.keep))))
            position = position.after_claiming(np.array([[row]]))
            my_standing_claim = None
    return choices, position


def certain_rounds(rules: SplitRules) -> int:
    """How many rounds are sure to be played, short of a deal."""
    return min(rules.rounds, rules.end_from_round) if rules.end_chance else rules.rounds


def stage_of(rules: SplitRules, turn: int) -> int:
    """Where a turn, counted from 0, would fall in five rounds. Each that may be the last is the fifth."""
    rounds_before, is_b = divmod(turn, 2)
    rounds = certain_rounds(rules)
    if rounds_before >= rounds - 1:
        return STAGES - 2 + is_b
    return 2 * (3 * rounds_before // (rounds - 2) if rounds > 2 else 3) + is_b


def pick(by_split: Floats, rows: Indices) -> Floats:
    """[a, b]: the entry of a [split, a, b] array at each one's own split."""
    _, a, b = by_split.shape
    return by_split[rows, np.arange(a)[:, None], np.arange(b)]


def _group(*cues: Floats | NDArray[np.bool_]) -> Floats:
    group = np.empty((len(cues), *np.broadcast(*cues).shape), np.float32)
    for slot, cue in zip(group, cues, strict=True):
        slot[:] = cue
    return group
