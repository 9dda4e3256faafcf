"""Ways in which sparring bots guess the other seat's values. Each gives a weight for every value list."""

import numpy as np

from parley_bots.strategist.board import Board, Floats


def their_rows(board: Board) -> list[int]:
    return [board.row(board.view.rest(claim)) for claim in board.view.their_claims]


def my_rows(board: Board) -> list[int]:
    return [board.row(claim) for claim in board.view.my_claims]


def by_appetite(board: Board, greed: float = 5) -> Floats:
    """Bayes, for a seat that is likelier to make a claim the more it gains."""
    appetite = np.exp(greed * board.their_shares)
    likelihoods = appetite[:, their_rows(board)] / appetite.sum(axis=1, keepdims=True)
    return _normalised(likelihoods.prod(axis=1))


def by_schedule(board: Board) -> Floats:
    """Bayes, for a seat that comes down evenly to about a half and takes any offer well above that."""
    claimed, refused = board.their_shares[:, their_rows(board)], board.their_shares[:, my_rows(board)]
    expected = np.maximum(0.95 - 0.09 * np.arange(claimed.shape[1]), 0.55)
    misses = (((claimed - expected) / 0.17) ** 2).sum(axis=1) / 2 + (refused >= 0.8).sum(axis=1)
    return _normalised(np.exp(misses.min() - misses))


def by_votes(board: Board) -> Floats:
    """Each claim votes for the lists that make it worth most."""
    return _normalised((board.their_shares[:, their_rows(board)].clip(0) ** 3).sum(axis=1))


def by_frequency(board: Board, memory: float = 1) -> Floats:
    """The lists nearest to a guess that an item is worth as much as it is claimed."""
    claimed = 1 - board.splits[their_rows(board)] / board.counts
    guess = (claimed * memory ** np.arange(len(claimed))[::-1, None]).sum(axis=0) + 0.01
    stakes = board.their_values.clip(0) * board.counts
    misses = ((stakes / stakes.sum(axis=1, keepdims=True) - guess / guess.sum()) ** 2).sum(axis=1)
    return _normalised(np.exp(25 * (misses.min() - misses)))


def by_recent_frequency(board: Board) -> Floats:
    return by_frequency(board, memory=0.4)


def by_first_impression(board: Board) -> Floats:
    """What the opening claim gave away whole is worthless to them, and the rest is not."""
    if not (rows := their_rows(board)):
        return by_votes(board)
    surprises = ((board.their_values <= 0) != (board.splits[rows[0]] == board.counts)).sum(axis=1)
    return _normalised(by_appetite(board, greed=3) * 0.05 ** (surprises - surprises.min()))


def by_projection(board: Board) -> Floats:
    """A wrong guess: that they like what I like."""
    misses = (np.abs(board.their_values - board.my_values) * board.counts).sum(axis=1)
    return _normalised(np.exp(-4 * misses / (board.view.max_worth or 1)))


def by_contrast(board: Board) -> Floats:
    """A wrong guess: that they like what I don't."""
    return _normalised(by_projection(board).max() - by_projection(board))


def blindly(board: Board) -> Floats:
    return _normalised(np.ones(len(board.their_values)))


_FROM_CLAIMS = by_appetite, by_schedule, by_votes, by_frequency, by_recent_frequency, by_first_impression
READERS = (*_FROM_CLAIMS, *_FROM_CLAIMS, by_projection, by_contrast, blindly)


def expectation(belief: Floats, by_list: Floats) -> Floats:
    """[split]: the mean of a [list, split] table."""
    means: Floats = np.einsum("l,lk->k", belief, by_list)
    return means


def _normalised(weights: Floats) -> Floats:
    weights = weights + 1e-30
    return weights / float(weights.sum())
