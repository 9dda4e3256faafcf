"""What the debrief needs to know of `split`. Each item is an issue, and each way to share it an option."""

from parley_games.split.analysis import frontier_scores, max_welfare
from parley_games.split.frontier import Frontier
from parley_games.split.state import SplitState
from parley_protocol import Proposal, Seat, Stakes


def stakes(state: SplitState) -> Stakes:
    frontier = Frontier(state.scenario)
    return Stakes(
        frontier=frontier_scores(state, frontier),
        best_joint=max(max_welfare(state), 2 * state.no_deal),
        exact=frontier.exact,
        reserve=dict.fromkeys("AB", state.no_deal),
        issues={item: _options(state, item, count) for item, count in state.scenario.pool.items()},
    )


def proposals(state: SplitState) -> list[Proposal]:
    made = []
    for turn, entry in enumerate(state.history):
        if entry.keep is not None:
            bundles = state.division(entry.seat, entry.keep)
            worth = {seat: state.score(seat, bundle) for seat, bundle in bundles.items()}
            terms = {
                item: _option(bundles["A"].get(item, 0), count) for item, count in state.scenario.pool.items()
            }
            made.append(Proposal(entry.seat, worth, terms, turn // 2 + 1))
    return made


def _options(state: SplitState, item: str, count: int) -> dict[str, dict[Seat, float]]:
    one_to_a, one_to_b = (state.score(seat, {item: 1}) for seat in "AB")
    return {
        _option(to_a, count): {"A": to_a * one_to_a, "B": (count - to_a) * one_to_b}
        for to_a in range(count + 1)
    }


def _option(to_a: int, count: int) -> str:
    return f"{to_a} to A, {count - to_a} to B"
