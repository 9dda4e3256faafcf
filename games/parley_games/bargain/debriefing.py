"""What the debrief needs to know of `bargain`."""

from parley_games.bargain.analysis import max_welfare
from parley_games.bargain.frontier import Frontier
from parley_games.bargain.state import SEATS, BargainState
from parley_protocol import Proposal, Stakes


def stakes(state: BargainState) -> Stakes:
    scenario, frontier = state.scenario, Frontier(state.scenario)
    return Stakes(
        frontier=[state.points(frontier.deal(point)) for point in frontier.points],
        best_joint=max_welfare(state),
        exact=frontier.exact,
        reserve=state.points(None),
        issues={
            issue: {
                option: {seat: scenario.points[seat][issue][option] for seat in SEATS} for option in options
            }
            for issue, options in scenario.issues.items()
        },
        roles=scenario.roles,
    )


def proposals(state: BargainState) -> list[Proposal]:
    return [
        Proposal(entry.seat, state.points(entry.deal), entry.deal, turn // 2 + 1)
        for turn, entry in enumerate(state.history.entries)
        if entry.deal
    ]
