"""The rules of `bargain`."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from random import Random

from msgspec.structs import replace

from parley_games.bargain.analysis import analyse, proposals, stakes
from parley_games.bargain.cases import draw_job_offer, draw_price
from parley_games.bargain.files import read_files
from parley_games.bargain.narration import BargainNarrator
from parley_games.bargain.scenarios import check_scenario, completed, draw_scenario, with_other_secrets
from parley_games.bargain.state import BargainState
from parley_games.bargain.wording import BargainPrompter, describe, ranges, span
from parley_games.offers import SEATS, OffersGame
from parley_protocol import Encoding, IllegalMove, Outcome, Public, Seat
from parley_protocol.bargain import (
    BargainEntry,
    BargainMove,
    BargainRules,
    BargainScenario,
    BargainView,
    Deal,
    min_worth,
    propose,
)

# Endings are rare, so that random play gets well into a match.
_CHANCES = {"propose": 32, "accept": 4, "reject": 3, "walk_away": 1}
_NAMES_SHOWN = 12
_CASES = {"job-offer": draw_job_offer, "price": draw_price}


class Bargain(OffersGame[BargainRules, BargainScenario, BargainState, BargainView, BargainMove]):
    """Two seats, A and B, negotiate a deal, which picks one option for each issue.

    In each round A moves, then B. A move is to propose a deal, accept, reject or walk away. The latest
    proposal is the standing offer, which only the other seat may accept. A reject leaves it standing.

    You score the sum of your points for the deal's options, or your reserve if there is no deal. That is
    multiplied by discount^t, where t is the share of the rounds already completed.
    """

    name = "bargain"
    config_type = BargainRules
    scenario_type = BargainScenario
    view_type = BargainView
    move_type = BargainMove
    narrator = BargainNarrator
    prompter = BargainPrompter
    renderer = Path(__file__).parent / "web" / "index.js"
    starter = Path(__file__).parent / "starter"
    describe = staticmethod(describe)
    analyse = staticmethod(analyse)
    debrief_stakes = staticmethod(stakes)
    debrief_proposals = staticmethod(proposals)
    read_files = staticmethod(read_files)
    changes = OffersGame.changes

    def deal(self, config: BargainRules, rng: Random) -> BargainScenario:
        return _CASES[config.case](rng) if config.case in _CASES else draw_scenario(config, rng)

    def start(self, config: BargainRules, scenario: BargainScenario) -> BargainState:
        return BargainState(config, completed(scenario))

    def to_move(self, state: BargainState) -> tuple[Seat, ...]:
        return (SEATS[state.turns % 2],)

    def view(self, state: BargainState, seat: Seat) -> BargainView:
        scenario, proposal = state.scenario, state.proposal
        other = SEATS[1 - SEATS.index(seat)]
        return BargainView(
            seat=seat,
            issues=scenario.issues,
            points=scenario.points[seat],
            reserve=scenario.reserve[seat],
            discount=scenario.discount[seat],
            round=state.turns // 2 + 1,
            rounds=state.rules.rounds,
            offer=proposal.deal if proposal and proposal.seat != seat else None,
            history=state.history,
            roles=scenario.roles,
            brief=scenario.briefs.get(seat, ""),
            messages=state.rules.messages,
            their_points=scenario.points[other] if state.rules.open_points else None,
        )

    def public(self, state: BargainState) -> Public:
        setup = {
            "issues": state.scenario.issues,
            "roles": state.scenario.roles,
            "rounds": state.rules.rounds,
            "rules": state.rules,
        }
        return Public(setup, state.history)

    def check(self, view: BargainView, move: BargainMove) -> None:
        super().check(view, move)
        if move.action == "propose":
            _check_deal(view, move.deal)
        elif move.action == "accept" and move.deal and move.deal != view.offer:
            raise IllegalMove('"deal" is not the standing offer: leave it out to accept, or else propose it')

    def step(self, state: BargainState, moves: Mapping[Seat, BargainMove]) -> BargainState:
        ((seat, move),) = moves.items()
        deal = None
        if move.action == "propose" and move.deal:
            deal = {issue: move.deal[issue] for issue in state.scenario.issues}
        message = move.message if move.message and state.rules.messages else ""
        return state.after(BargainEntry(seat=seat, action=move.action, deal=deal, message=message))

    def outcome(self, state: BargainState) -> Outcome | None:
        if (time := state.time_of_ending) is None:
            return None
        return Outcome("deal" if state.deal else "no_deal", state.scores(state.deal, time))

    def forfeit_score(self, state: BargainState, seat: Seat) -> float:
        return min(0, state.scenario.reserve[seat], min_worth(state.scenario.points[seat]))

    def sample(self, view: BargainView, rng: Random) -> BargainMove:
        (action,) = rng.choices(view.legal_actions, [_CHANCES[action] for action in view.legal_actions])
        if action == "propose":
            return propose({issue: rng.choice(options) for issue, options in view.issues.items()})
        return BargainMove(action)

    def redraw(
        self, config: BargainRules, scenario: BargainScenario, seat: Seat, rng: Random
    ) -> BargainScenario:
        return with_other_secrets(completed(scenario), seat, rng)

    def entitled(self, config: BargainRules, viewer: Seat, owner: Seat) -> bool:
        return viewer == owner or config.open_points

    def encoding(self, config: BargainRules, fixed: BargainScenario | None) -> Encoding:
        # Here, so that a referee never loads NumPy for it.
        from parley_games.bargain.encoding import BargainEncoding

        if fixed or self.is_case(config):
            # A case has the same issues in every draw.
            issues = (fixed or self.deal(config, Random(0))).issues
            return BargainEncoding([len(options) for options in issues.values()])
        return BargainEncoding([config.max_options] * config.max_issues)

    def is_case(self, config: BargainRules) -> bool:
        return config.case in _CASES

    def adopt(self, config: BargainRules, scenario: BargainScenario) -> BargainRules:
        check_scenario(scenario)
        return replace(config, fixed=True, case=config.case if scenario.name == config.case else None)

    def deal_fixed(self, config: BargainRules, scenario: BargainScenario, rng: Random) -> BargainScenario:
        return completed(scenario)


def _check_deal(view: BargainView, deal: Deal | None) -> None:
    if deal is None:
        raise IllegalMove('a proposal needs "deal": one option for each issue')
    for issue, option in deal.items():
        if issue not in view.issues:
            raise IllegalMove(f"deal names {issue[:100]!r} but the issues are {_listed(view.issues)}")
        if option not in view.points[issue]:
            raise IllegalMove(
                f"deal has {option[:100]!r} for {issue!r} but its options are {_listed(view.issues[issue])}"
            )
    if missing := [issue for issue in view.issues if issue not in deal]:
        raise IllegalMove(f"deal has no option for {_listed(missing)}")


def _listed(names: Iterable[str]) -> str:
    shown = [span(stretch, repr) for stretch in islice(ranges(list(names)), _NAMES_SHOWN + 1)]
    return ", ".join(shown[:_NAMES_SHOWN]) + " and more" * (len(shown) > _NAMES_SHOWN)
