"""What the debrief needs to know of `split`. Each item is an issue, and each way to share it an option."""

from parley_games.split.analysis import analyse
from parley_games.split.state import SplitState
from parley_protocol import Proposal, Seat, Stakes


def stakes(state: SplitState) -> Stakes:
    analysis = analyse(state)
    return Stakes(
        frontier=analysis.frontier,
        best_joint=max(analysis.max_welfare, 2 * analysis.no_deal),
        exact=analysis.exact,
        issues={item: _options(state, item, count) for item, count in state.scenario.pool.items()},
    )


def proposals(state: SplitState) -> list[Proposal]:
    made = []
    for entry in state.history:
        if entry.keep is not None:
            bundles = state.division(entry.seat, entry.keep)
            worth = {seat: state.score(seat, bundle) for seat, bundle in bundles.items()}
            terms = {
                item: _option(bundles["A"].get(item, 0), count) for item, count in state.scenario.pool.items()
            }
            made.append(Proposal(entry.seat, worth, terms))
    return made


def _options(state: SplitState, item: str, count: int) -> dict[str, dict[Seat, float]]:
    one_to_a, one_to_b = (state.score(seat, {item: 1}) for seat in "AB")
    return {
        _option(to_a, count): {"A": to_a * one_to_a, "B": (count - to_a) * one_to_b}
        for to_a in range(count + 1)
    }


def _option(to_a: int, count: int) -> str:
    return f"{to_a} to A, {count - to_a} to B"
