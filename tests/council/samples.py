"""Small councils, and a way to play one with no server."""

from msgspec.structs import replace

from parley_bots.council import delegate, mediator
from parley_games.council.game import Council
from parley_games.council.validator import Interests
from parley_games.matching.index import OptionIndex
from parley_games.matching.rows import Resolver
from parley_protocol.constraints import Constraints
from parley_protocol.council import RULES_VERSION, Agenda, CouncilScenario, Issue, Option, Party
from parley_protocol.match import MatchState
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
TRIP = Agenda(issues=(STAY, TRAVEL), currency="INR", version=RULES_VERSION)


def person(name="Rahul", **constraints):
    return Party(name=name, constraints=Constraints(**constraints))


def agenda_of(issues):
    """From {issue: {option: "tag; tag"}}, or a list of options with no tags."""
    tagged = {
        name: each if isinstance(each, dict) else dict.fromkeys(each, "") for name, each in issues.items()
    }
    built = (
        Issue(
            issue,
            tuple(Option(name, tags=tuple(filter(None, tags.split("; ")))) for name, tags in each.items()),
        )
        for issue, each in tagged.items()
    )
    return Agenda(issues=tuple(built), version=RULES_VERSION)


def with_row(agenda, party):
    if not party.constraints or agenda.version != RULES_VERSION:
        return party
    index = OptionIndex(agenda.issues, agenda.aliases)
    return replace(party, row=Resolver(agenda, index, party.constraints, confirmed=False).row())


def interests_of(agenda, party):
    return Interests(agenda, with_row(agenda, party))


def council(*parties, agenda=TRIP, quorum=None):
    resolved = tuple(with_row(agenda, party) for party in parties)
    return CouncilScenario(agenda=agenda, parties=resolved, quorum=quorum or len(parties))


def house_move(view):
    bot = mediator if view.seat == "M" else delegate
    return bot(view, Turn("match", 0, "council", view.seat, 0))


def play(rules, scenario, choose=house_move, until=None):
    """The state at the end, or on reaching the phase `until`."""
    match = MatchState(GAME, GAME.adopt(rules, scenario), scenario)
    for seat, view in match.turns():
        if view.phase == until:
            break
        GAME.check(view, move := choose(view))
        match.apply(seat, move)
    return match.state
