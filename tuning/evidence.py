"""What sparring partners do when probed, in the form that the fit needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from parley_bots.strategist.board import Board, Floats, Indices
from parley_bots.strategist.position import CUES, STAGES, Position, replay
from parley_games.split import SPLIT
from parley_sdk import SplitMove, SplitView, Turn, propose, reject
from tuning.ring import Bout
from tuning.sparring.reading import by_appetite, expectation, my_rows

_TURNS = STAGES // 2


class Prober:
    """Never accepts, so that it sees whole matches, and varies its proposals from firm to wild."""

    def __call__(self, view: SplitView, turn: Turn) -> SplitMove:
        if not view.can_be_answered:
            return reject()
        habits, board = Random(turn.match), Board(view, turn.rng)
        regard = habits.uniform(0, 1.1) * (view.round / view.rounds) ** habits.choice((0, 0.5, 1))
        appeal = expectation(by_appetite(board), board.their_shares)
        merits = board.my_shares + regard * appeal
        if view.is_last_turn:
            merits -= appeal < 0.05
        merits[my_rows(board)] += habits.uniform(-0.1, 0.1)
        whims = board.chance.gumbel(0, habits.choice((0.02, 0.04, 0.08, 0.14)), len(merits))
        return propose(board.bundle(int((merits + whims).argmax())))


@dataclass(frozen=True)
class Decisions:
    """One kind of decision, padded to [match, turn, option]. An answer's options are no and yes."""

    cues: Floats
    """[match, turn, option, cue]"""
    available: Floats
    """[match, turn, option]: 0, or very negative for padding."""
    taken: Indices
    """[match, turn]. A turn with no decision has only option 0."""

    @classmethod
    def blank(cls, matches: int, options: int) -> Self:
        available = np.full((matches, _TURNS, options), -1e4, np.float32)
        available[..., 0] = 0
        cues = np.zeros((*available.shape, len(CUES)), np.float32)
        return cls(cues, available, np.zeros((matches, _TURNS), int))

    def record(self, match: int, stage: int, options: Floats, taken: int) -> None:
        at = match, stage // 2
        self.cues[at][: len(options)] = options
        self.available[at][: len(options)] = 0
        self.taken[at] = taken


@dataclass(frozen=True)
class Evidence:
    stages: Indices
    """[match, turn]"""
    claims: Decisions
    answers: Decisions


def gather(bouts: Sequence[Bout]) -> Evidence:
    """From five-round matches, with the opponent's true values known."""
    boards = [_revealed(bout) for bout in bouts]
    stages = np.array([range(bout.seat == "A", STAGES, 2) for bout in bouts])
    claims = Decisions.blank(len(bouts), max(len(board.splits) for board in boards))
    answers = Decisions.blank(len(bouts), 2)
    for match, (bout, board) in enumerate(zip(bouts, boards, strict=True)):
        choices, last = replay(board)
        for kind, position, stage, row in choices:
            if kind == "refusal":
                answers.record(match, stage, _no_and_yes(position, row), 0)
            else:
                claims.record(match, stage, _cues(position), row)
        if deal := bout.state.deal:
            answers.record(
                match, len(bout.state.history) - 1, _no_and_yes(last, board.row(deal[bout.seat])), 1
            )
    return Evidence(stages, claims, answers)


def _revealed(bout: Bout) -> Board:
    theirs = bout.state.scenario.values["B" if bout.seat == "A" else "A"]
    return Board(SPLIT.view(bout.state, bout.seat), Random(0), np.array([list(theirs.values())], float))


def _cues(position: Position) -> Floats:
    """[split, cue]"""
    return position.cues_by_list[..., 0]


def _no_and_yes(position: Position, row: int) -> Floats:
    return np.outer((0, 1), _cues(position)[row])
