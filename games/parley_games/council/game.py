"""The rules of `council`."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_games.council.drawing import draw_plan, draw_scenario, draw_scores
from parley_games.council.narration import CouncilNarrator
from parley_games.council.prompting import CouncilPrompter
from parley_games.council.scenarios import check_scenario, scenario_of
from parley_games.council.survey import Survey, harmony, passes
from parley_games.council.validator import Interests
from parley_games.matching.migrations import with_grid
from parley_protocol import PARTY, Game, IllegalMove, Outcome, Public, Seat
from parley_protocol.council import (
    MEDIATOR,
    MEDIATOR_SEAT,
    Agenda,
    CouncilEntry,
    CouncilMove,
    CouncilRules,
    CouncilScenario,
    CouncilSetup,
    CouncilView,
    Critique,
    Member,
    Party,
    Phase,
    Plan,
    Stance,
    party_seats,
)
from parley_protocol.helpers.text import decode_text
from parley_protocol.mediation import MediationRequest

_ROUND: tuple[Phase, ...] = ("proposal", "critique", "revision")
_FIELD: dict[Phase, str] = {
    "proposal": "plan",
    "critique": "critiques",
    "revision": "plan",
    "synthesis": "plan",
    "ratification": "accept",
}


class CouncilState(Struct, frozen=True):
    scenario: CouncilScenario
    setup: CouncilSetup
    steps_left: tuple[tuple[int, Phase], ...]
    """The round and phase of each step still to come."""
    table: dict[Seat, Plan]
    history: tuple[CouncilEntry, ...]

    @property
    def parties(self) -> dict[Seat, Party]:
        return dict(zip(self.setup.members, self.scenario.parties, strict=True))


class Council(Game[CouncilRules, CouncilScenario, CouncilState, CouncilView, CouncilMove]):
    name = "council"
    config_type = CouncilRules
    scenario_type = CouncilScenario
    view_type = CouncilView
    move_type = CouncilMove
    narrator = CouncilNarrator
    prompter = CouncilPrompter
    renderer = Path(__file__).parent / "web" / "index.js"
    starter = Path(__file__).parent / "starter"

    def seats(self, config: CouncilRules) -> Mapping[Seat, str]:
        return dict.fromkeys(party_seats(config.parties), PARTY) | {MEDIATOR_SEAT: MEDIATOR}

    def deal(self, config: CouncilRules, rng: Random) -> CouncilScenario:
        return draw_scenario(config, rng)

    def start(self, config: CouncilRules, scenario: CouncilScenario) -> CouncilState:
        members = (Member(party.name, party.veto) for party in scenario.parties)
        setup = CouncilSetup(
            agenda=scenario.agenda,
            members=dict(zip(party_seats(config.parties), members, strict=True)),
            quorum=scenario.quorum,
            rounds=config.rounds,
            disclosure=config.disclosure,
        )
        debate = [(number, phase) for number in range(1, config.rounds + 1) for phase in _ROUND]
        steps = (*debate, (config.rounds, "synthesis"), (config.rounds, "ratification"))
        return CouncilState(with_grid(scenario), setup, steps, {}, ())

    def to_move(self, state: CouncilState) -> tuple[Seat, ...]:
        if not state.steps_left:
            return ()
        return (MEDIATOR_SEAT,) if state.steps_left[0][1] == "synthesis" else tuple(state.setup.members)

    def view(self, state: CouncilState, seat: Seat) -> CouncilView:
        number, phase = state.steps_left[0] if state.steps_left else (state.setup.rounds, "ratification")
        sight = state.setup.disclosure
        return CouncilView(
            seat=seat,
            round=number,
            phase=phase,
            setup=state.setup,
            parties={owner: each for owner, each in state.parties.items() if _sees(sight, seat, owner)},
            table=state.table,
            history=state.history,
        )

    def entitled(self, config: CouncilRules, viewer: Seat, owner: Seat) -> bool:
        return _sees(config.disclosure, viewer, owner)

    def public(self, state: CouncilState) -> Public:
        return Public(state.setup, state.history)

    def check(self, view: CouncilView, move: CouncilMove) -> None:
        wanted = _FIELD[view.phase]
        if {field for field in _FIELD.values() if getattr(move, field) is not None} != {wanted}:
            raise IllegalMove(f"a {view.phase} has `{wanted}` and, if you like, `message`; nothing else")
        if move.plan is not None:
            _check_choices(view.setup.agenda, move.plan, "plan")
            if missing := [issue.name for issue in view.setup.agenda.issues if issue.name not in move.plan]:
                raise IllegalMove(f"the plan picks no option for {', '.join(missing)}")
        for seat, critique in (move.critiques or {}).items():
            if seat == view.seat or seat not in view.table:
                others = ", ".join(other for other in view.table if other != view.seat)
                raise IllegalMove(f"you can't critique {seat[:20]!r}; the other proposers are {others}")
            _check_choices(view.setup.agenda, critique.changes, f"critiques.{seat}.changes")

    def step(self, state: CouncilState, moves: Mapping[Seat, CouncilMove]) -> CouncilState:
        (number, phase), *left = state.steps_left
        entries = tuple(
            CouncilEntry(
                seat=seat, round=number, phase=phase, **asdict(replace(move, message=move.message or ""))
            )
            for seat, move in moves.items()
        )
        table = {seat: move.plan for seat, move in moves.items() if move.plan is not None} or state.table
        return replace(state, steps_left=tuple(left), table=table, history=state.history + entries)

    def outcome(self, state: CouncilState) -> Outcome | None:
        if state.steps_left:
            return None
        plan = state.table[MEDIATOR_SEAT]
        everyone = {seat: Interests(state.setup.agenda, party) for seat, party in state.parties.items()}
        # A yes counts only if the validator agrees, so no bot can sign away its party's constraints.
        ayes = {entry.seat for entry in state.history if entry.accept}
        backing = [seat in ayes and each.is_satisfied(plan) for seat, each in everyone.items()]
        if not passes(backing, [party.veto for party in state.scenario.parties], state.setup.quorum):
            return Outcome("no_deal", dict.fromkeys([*everyone, MEDIATOR_SEAT], 0.0))
        utilities = {seat: each.utility(plan) for seat, each in everyone.items()}
        return Outcome("deal", utilities | {MEDIATOR_SEAT: harmony(utilities.values()).item()})

    def forfeit_score(self, state: CouncilState, seat: Seat) -> float:
        return 0

    def default(self, view: CouncilView) -> CouncilMove:
        if view.phase == "critique":
            return CouncilMove(critiques={})
        if view.phase == "ratification":
            return CouncilMove(accept=True)
        first_options = {issue.name: issue.options[0].name for issue in view.setup.agenda.issues}
        return CouncilMove(plan=view.table.get(view.seat, first_options))

    def sample(self, view: CouncilView, rng: Random) -> CouncilMove:
        if view.phase == "critique":
            others = (seat for seat in view.table if seat != view.seat)
            return CouncilMove(critiques={seat: Critique(rng.choice(get_args(Stance))) for seat in others})
        if view.phase == "ratification":
            return CouncilMove(accept=rng.random() < 0.9)
        return CouncilMove(plan=draw_plan(view.setup.agenda, rng))

    def redraw(
        self, config: CouncilRules, scenario: CouncilScenario, seat: Seat, rng: Random
    ) -> CouncilScenario:
        parties = tuple(
            replace(party, scores=draw_scores(scenario.agenda, rng), threshold=float(rng.randint(0, 70)))
            if owner == seat
            else party
            for owner, party in zip(party_seats(config.parties), scenario.parties, strict=True)
        )
        return replace(scenario, parties=parties)

    def describe(self, config: CouncilRules) -> str:
        sight = "every party's secrets" if config.disclosure == "full" else "only what is said"
        return (
            f"{config.parties} parties and a mediator settle on a plan: one option for each issue.\n"
            f"Each of {config.rounds} rounds has sealed proposals, critiques of the others' proposals, and "
            f"revisions. Then the mediator, who sees {sight}, tables one plan, and the parties vote on it.\n"
            f"It passes if {config.quorum or config.parties} parties, with every holder of a veto, vote yes "
            "and are satisfied: at or above their secret threshold, with no hard constraint broken.\n"
            "A party then scores its utility, from 0 to 1, and the mediator scores the harmonic mean of the "
            "utilities. If the plan fails, everyone scores 0."
        )

    def most_turns(self, config: CouncilRules) -> int:
        return len(_ROUND) * config.rounds + 1

    def mute(self, move: CouncilMove) -> CouncilMove:
        return replace(move, message=None)

    def analyse(self, state: CouncilState) -> dict[str, Any]:
        survey = Survey(state.scenario)
        best, tabled = survey.best_plan(), state.table.get(MEDIATOR_SEAT)
        unsatisfied = [each for each in survey.interests if tabled and not each.is_satisfied(tabled)]
        return {
            "unsatisfied": [each.party.name for each in unsatisfied],
            "plans": len(survey.plans),
            "passing_plans": int(survey.passing.sum()),
            "best_plan": best,
            "best_harmony": None if best is None else survey.harmony_of(best),
        }

    def read_scenario(self, data: bytes, source: str) -> CouncilScenario:
        """The file is a mediation request."""
        text = decode_text(data, source)
        try:
            return scenario_of(msgspec.json.decode(text, type=MediationRequest))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"{source}: {error}") from None

    def adopt(self, config: CouncilRules, scenario: CouncilScenario) -> CouncilRules:
        check_scenario(scenario)
        return replace(config, parties=len(scenario.parties), quorum=scenario.quorum)


def _sees(disclosure: str, viewer: Seat, owner: Seat) -> bool:
    return viewer == owner or (viewer == MEDIATOR_SEAT and disclosure == "full")


def _check_choices(agenda: Agenda, choices: Plan, where: str) -> None:
    options = {issue.name: [option.name for option in issue.options] for issue in agenda.issues}
    for issue, option in choices.items():
        if issue not in options:
            raise IllegalMove(f"{where} names the issue {issue[:200]!r}; the issues are {', '.join(options)}")
        if option not in options[issue]:
            raise IllegalMove(f"{where}.{issue} is {option[:200]!r}; pick from {', '.join(options[issue])}")
