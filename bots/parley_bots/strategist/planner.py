"""Look-ahead: what each proposal is worth, counting all that may follow a refusal.

The planner imagines a few hundred opponents from the belief and plays each forward to the deadline. Then it
works backward, choosing one move for all the opponents that it could not yet tell apart. So it values what
their next claims will reveal, and what its own proposal will make them believe and offer.

Turns are counted from 0, and worths are my shares.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parley_bots.strategist.belief import Belief
from parley_bots.strategist.board import Floats, Indices
from parley_bots.strategist.position import Position, pick, stage_of
from parley_protocol.split import SplitView

_TURNS_AHEAD = 4


class Outlook(NamedTuple):
    """`python -m tuning.sweep` compares settings."""

    effort: int = 6_400
    """Imagined opponents × splits."""
    shortlist: int = 6
    """How many proposals get a future of their own, when the last word is theirs."""
    doubt: float = 0.02
    """The discount on what follows a refusal, since a plan gains from its model's errors."""


class Plan(NamedTuple):
    row: int
    """The split to propose."""
    chance: float
    """That they accept it."""
    worth: float
    """My expected share in the end, whether they do or not."""


class _Reply(NamedTuple):
    """One of their turns, for each proposal that I could make now and each imagined opponent."""

    turn: int
    chances: Floats
    """That they would accept each split."""
    claims: Indices | None
    """What they propose if they don't. None on the last turn of the match."""
    lookalikes: Indices
    """The same number for those whose claims before this turn were the same."""


class Planner:
    def __init__(self, belief: Belief, outlook: Outlook | None = None) -> None:
        board = belief.board
        self._view, self._no_deal, self._mine = board.view, board.no_deal, board.my_shares.astype(np.float32)
        self._model, self._outlook = belief.styles, outlook or Outlook()
        self._turns = _their_turns(board.view)
        self._styles, lists = belief.imagine(max(32, self._outlook.effort // len(board.splits)))
        self._position = belief.position.holding(lists)
        self._chances = self._chances_at(self._position, self._turns[0])[:, 0]
        # Gumbel noise turns urges into choices. Every proposal meets the same, so luck can't favour one.
        draws = board.chance.random((len(self._turns), len(board.splits), 1, len(lists)), np.float32)
        self._whims = -np.log(1e-9 - np.log(draws + 1e-9))

    def best(self) -> Plan:
        """Only for a proposal that can be answered."""
        rows: Indices = np.arange(len(self._mine))
        worths = self._worths(rows, self._position, np.ones_like(self._chances[:1]))
        # So far they took no notice of what I propose. That matters when they will make the last offer.
        if self._view.seat == "B":
            rows = self._shortlist(worths)
            worths = self._worths(rows, self._position.after_refusing(rows[:, None]), 1 - self._chances[rows])
        row = int(rows[worths.argmax()])
        return Plan(row, float(self._chances[row].mean()), float(worths.max()))

    def _shortlist(self, worths: Floats) -> Indices:
        rows = (-worths).argsort(kind="stable")
        # An early lie looks better than it is, because my later proposals would give it away.
        if len(self._turns) > 1:
            rows = rows[self._mine[rows] >= min(worths.max(), self._mine[rows[0]])]
        return rows[: self._outlook.shortlist]

    def _worths(self, rows: Indices, position: Position, refusers: Floats) -> Floats:
        if_refused = self._work_backward(self._play_forward(position, len(refusers)), refusers)
        if_refused -= self._outlook.doubt * (if_refused - self._no_deal)
        worths = if_refused + self._chances[rows] * (self._mine[rows, None] - if_refused)
        return self._if_it_lasts(worths.mean(axis=1), self._turns[0] - 1, self._turns[0])

    def _play_forward(self, position: Position, proposals: int) -> list[_Reply]:
        replies: list[_Reply] = []
        lookalikes: Indices = np.arange(proposals)[:, None].repeat(len(self._styles), axis=1)
        for turn, whims in zip(self._turns, self._whims, strict=True):
            if replies and (claims := replies[-1].claims) is not None:
                position = position.after_claiming(claims)
                lookalikes = _renumbered(lookalikes * len(self._mine) + claims)
            chances = self._chances_at(position, turn) if replies else self._chances
            claims = None
            if turn < 2 * self._view.rounds - 1:
                urges = self._model.urge_to_propose(position, stage_of(self._view.rules, turn), self._styles)
                claims = (urges + whims).argmax(axis=0)
            replies.append(_Reply(turn, chances, claims, lookalikes))
        return replies

    def _work_backward(self, replies: list[_Reply], refusers: Floats) -> Floats:
        """[proposal, opponent]: my share in the end, once they have refused the proposal."""
        last, later = replies[-1], np.full_like(refusers, self._no_deal)
        if last.claims is not None:
            later = self._if_it_lasts(np.maximum(self._mine[last.claims], later), last.turn, last.turn + 1)
        for reply, before in pairwise(reversed(replies)):
            gains = reply.chances * (self._mine[:, None, None] - later)
            choices = self._pooled(gains * refusers, reply.lookalikes).argmax(axis=0)
            proposing = self._if_it_lasts(later + pick(gains, choices), before.turn + 1, reply.turn)
            accepting = self._mine[before.claims]
            accepts = self._pooled((accepting - proposing)[None] * refusers, reply.lookalikes)[0] >= 0
            later = self._if_it_lasts(np.where(accepts, accepting, proposing), before.turn, before.turn + 1)
        return later

    def _pooled(self, gains: Floats, lookalikes: Indices) -> Floats:
        """[move, proposal, opponent]: the case for each move, from all that look like this opponent."""
        order, sizes = lookalikes.argsort(axis=None), np.bincount(lookalikes.ravel())
        in_groups = gains.reshape(len(gains), -1).take(order, axis=1)
        totals = np.add.reduceat(in_groups, sizes.cumsum() - sizes, axis=1)
        # The average opponent counts as one more lookalike, for groups that have hardly any.
        pooled: Floats = totals.take(lookalikes, axis=1) + gains.mean(axis=-1, keepdims=True)
        # Choosing a move with an eye on the very opponent that will answer it would flatter the future.
        return pooled - gains

    def _chances_at(self, position: Position, turn: int) -> Floats:
        return self._model.chance_to_accept(position, stage_of(self._view.rules, turn), self._styles)

    def _if_it_lasts(self, worth: Floats, turn: int, later_turn: int) -> Floats:
        """Allows for a secret deadline between two turns."""
        rules = self._view.rules
        risky_rounds = later_turn // 2 - max(turn // 2, rules.end_from_round - 1)
        if not rules.end_chance or risky_rounds <= 0:
            return worth
        return self._no_deal + (1 - rules.end_chance) ** risky_rounds * (worth - self._no_deal)


def _their_turns(view: SplitView) -> list[int]:
    """The replies to plan for: the next, and the last few that the match is likely to reach."""
    rounds = view.rounds
    if view.rules.end_chance:
        rounds = min(rounds, max(view.round + 3, view.rules.end_from_round + 1))
    turns = range(len(view.history) + 1, 2 * rounds, 2)
    return [turns[0], *turns[1:][-_TURNS_AHEAD:]]


def _renumbered(labels: Indices) -> Indices:
    """The same groups, numbered from 0 with no gaps."""
    numbers: Indices = (np.bincount(labels.ravel()) > 0).cumsum() - 1
    return numbers[labels]
