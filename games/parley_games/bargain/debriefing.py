"""What the debrief needs to know of `bargain`."""

from parley_games.bargain.analysis import analyse
from parley_games.bargain.state import SEATS, BargainState
from parley_protocol import Proposal, Stakes


def stakes(state: BargainState) -> Stakes:
    analysis, scenario = analyse(state), state.scenario
    return Stakes(
        frontier=analysis.frontier,
        best_joint=analysis.max_welfare,
        exact=analysis.exact,
        issues={
            issue: {
                option: {seat: scenario.points[seat][issue][option] for seat in SEATS} for option in options
            }
            for issue, options in scenario.issues.items()
        },
        roles=scenario.roles,
    )


def proposals(state: BargainState) -> list[Proposal]:
    entries = state.history.entries
    return [Proposal(entry.seat, state.points(entry.deal), entry.deal) for entry in entries if entry.deal]
