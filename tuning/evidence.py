"""What sparring partners do when probed, in the form that the fit needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from parley_bots.strategist.board import Board, Floats, Indices
from parley_bots.strategist.position import CUES, Position, certain_rounds, replay, stage_of
from parley_games.split import SPLIT
from parley_sdk import SplitMove, SplitView, Turn, propose, reject
from tuning.ring import Bout
from tuning.sparring.reading import by_appetite, expectation, my_rows

_MOST_ROUNDS = 7


class Prober:
    """Never accepts, so that it sees whole matches, and varies its proposals from firm to wild."""

    def __call__(self, view: SplitView, turn: Turn) -> SplitMove:
        if not view.can_be_answered:
            return reject()
        habits, board = Random(turn.match), Board(view, turn.rng)
        progress = view.round / certain_rounds(view.rules)
        regard = habits.uniform(0, 1.1) * progress ** habits.choice((0, 0.5, 1))
        appeal = expectation(by_appetite(board), board.their_shares)
        merits = board.my_shares + regard * appeal
        if view.is_last_turn:
            merits -= appeal < 0.05
        merits[my_rows(board)] += habits.uniform(-0.1, 0.1)
        whims = board.chance.gumbel(0, habits.choice((0.02, 0.04, 0.08, 0.14)), len(merits))
        return propose(board.bundle(int((merits + whims).argmax())))


@dataclass(frozen=True)
class Decisions:
    """One kind of decision, padded to [match, round, option]. An answer's options are no and yes."""

    cues: Floats
    """[match, round, option, cue]"""
    available: Floats
    """[match, round, option]: 0, or very negative for padding."""
    taken: Indices
    """[match, round]. A round with no decision has only option 0."""

    @classmethod
    def blank(cls, matches: int, rounds: int, options: int) -> Self:
        available = np.full((matches, rounds, options), -1e4, np.float32)
        available[..., 0] = 0
        cues = np.zeros((*available.shape, len(CUES)), np.float32)
        return cls(cues, available, np.zeros((matches, rounds), int))

    def record(self, match: int, turn: int, options: Floats, taken: int) -> None:
        if turn < 2 * _MOST_ROUNDS:
            at = match, turn // 2
            self.cues[at][: len(options)] = options
            self.available[at][: len(options)] = 0
            self.taken[at] = taken


@dataclass(frozen=True)
class Evidence:
    stages: Indices
    """[match, round]"""
    claims: Decisions
    answers: Decisions


def gather(bouts: Sequence[Bout]) -> Evidence:
    """The opponents' decisions, with their true values known. The bouts share their rules."""
    boards, rules = [_revealed(bout) for bout in bouts], bouts[0].state.rules
    rounds = min(rules.rounds, _MOST_ROUNDS)
    stages = [[stage_of(rules, turn) for turn in range(bout.seat == "A", 2 * rounds, 2)] for bout in bouts]
    claims = Decisions.blank(len(bouts), rounds, max(len(board.splits) for board in boards))
    answers = Decisions.blank(len(bouts), rounds, 2)
    for match, (bout, board) in enumerate(zip(bouts, boards, strict=True)):
        choices, last = replay(board)
        for kind, position, turn, row in choices:
            if kind == "refusal":
                answers.record(match, turn, _no_and_yes(position, row), 0)
            else:
                claims.record(match, turn, _cues(position), row)
        if deal := bout.state.deal:
            turn, row = len(bout.state.history) - 1, board.row(deal[bout.seat])
            answers.record(match, turn, _no_and_yes(last, row), 1)
    return Evidence(np.array(stages), claims, answers)


def _revealed(bout: Bout) -> Board:
    theirs = bout.state.scenario.values["B" if bout.seat == "A" else "A"]
    return Board(SPLIT.view(bout.state, bout.seat), Random(0), np.array([list(theirs.values())], float))


def _cues(position: Position) -> Floats:
    """[split, cue]"""
    return position.cues_by_list[..., 0]


def _no_and_yes(position: Position, row: int) -> Floats:
    return np.outer((0, 1), _cues(position)[row])
