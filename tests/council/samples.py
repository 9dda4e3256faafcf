"""Small councils, and a way to play one with no server."""

from parley_bots.council import delegate, mediator
from parley_games.council.game import Council
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda, CouncilScenario, Issue, Option, Party
from parley_sdk import Turn

GAME = Council()
STAY = Issue(
    "stay",
    (
        Option("tent", 1000, ("beach",)),
        Option("hostel", 2000, ("non-AC",)),
        Option("hotel", 4500, ("air conditioning", "pool")),
    ),
)
TRAVEL = Issue("travel", (Option("bus", 1000), Option("train", 1500)))
TRIP = Agenda(issues=(STAY, TRAVEL), currency="INR")


def person(name="Rahul", **constraints):
    return Party(name=name, constraints=Constraints(**constraints))


def council(*parties, agenda=TRIP, quorum=None):
    return CouncilScenario(agenda=agenda, parties=parties, quorum=quorum or len(parties))


def house_move(view):
    bot = mediator if view.seat == "M" else delegate
    return bot(view, Turn("match", 0, "council", view.seat, 0))


def play(rules, scenario, choose=house_move, until=None):
    """The state at the end, or on reaching the phase `until`."""
    state = GAME.start(GAME.adopt(rules, scenario), scenario)
    while seats := GAME.to_move(state):
        views = {seat: GAME.view(state, seat) for seat in seats}
        if views[seats[0]].phase == until:
            break
        moves = {seat: choose(view) for seat, view in views.items()}
        for seat, move in moves.items():
            GAME.check(views[seat], move)
        state = GAME.step(state, moves)
    return state
