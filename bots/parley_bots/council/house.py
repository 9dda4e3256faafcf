"""The deterministic delegate and mediator. They name only options in public, and give reasons in private."""

import numpy as np
from msgspec.structs import replace

from parley_bots.council.forecast import forecast_of
from parley_games.council.conflicts import find_fixes
from parley_games.council.plans import Mask, Plans
from parley_games.council.survey import Survey, harmony
from parley_games.council.validator import Interests
from parley_games.wording import listed, spelled
from parley_protocol import limits
from parley_protocol.council import (
    MEDIATOR,
    MEDIATOR_SEAT,
    MOST_CHANGES,
    CouncilMove,
    CouncilScenario,
    CouncilView,
    Critique,
    Plan,
)
from parley_sdk import Turn, plays

_FIRMNESS = {"rigid": 3.0, "moderate": 1.0, None: 1.0, "flexible": 1 / 3}
_ROUNDING = 1e-9
NO_ANSWER = "[By rule: the model gave no usable answer.]"
"""It opens the message of a move that a house bot made in a model's place."""
_STANCES = {"support": "I support", "accept": "I could live with", "object": "I object to"}


def delegate(view: CouncilView, turn: Turn) -> CouncilMove:
    """Opens with its party's ideal, then offers what most would accept of the plans it still aspires to."""
    move, turn.note = _Delegate(view).move()
    return saying(move, move.message or "")


def saying(move: CouncilMove, message: str) -> CouncilMove:
    most = limits.MESSAGE_LENGTH
    return replace(move, message=message if len(message) <= most else message[: most - 1] + "…")


class _Delegate:
    def __init__(self, view: CouncilView) -> None:
        self._view = view
        self._me = Interests(view.setup.agenda, view.me)
        self._catalog = self._me.catalog
        self._offers = [e.plan for e in view.history if e.seat == view.seat and e.plan is not None]
        self._ideal = self._offers[0] if self._offers else self._me.best_plan()
        best = self._me.utility(self._ideal)
        elapsed = len(self._offers) / (2 * view.setup.rounds - 1)
        conceded = min(elapsed, 1) ** _FIRMNESS[self._me.constraints.flexibility]
        self._aspiration = best - max(0, best - self._me.least_utility) * conceded - _ROUNDING

    def move(self) -> tuple[CouncilMove, str]:
        """The move, and the reasoning behind it."""
        if self._view.phase == "critique":
            return self._critique_all()
        if self._view.phase == "ratification":
            plan = self._view.table[MEDIATOR_SEAT]
            accept = self._me.is_satisfied(plan)
            message = "I accept this plan." if accept else "I can't accept this plan."
            return CouncilMove(accept=accept, message=message), f"It {self._assess(plan)}."
        if not self._offers:
            message = f"I propose {spelled(self._ideal) or 'nothing in particular'}."
            return CouncilMove(
                plan=self._ideal, message=message
            ), f"My best plan {self._assess(self._ideal)}."
        return self._concede()

    def _concede(self) -> tuple[CouncilMove, str]:
        forecast = forecast_of(self._view)
        good_enough = self._is_good_enough(forecast.plans)
        plan, outlook = self._offers[-1], "I see no plan that would do"
        if good_enough.any():
            chance = forecast.chance_of_passing(sure_of=self._view.seat)
            utility, _ = self._me.evaluate(forecast.plans)
            best = np.argmax(np.where(good_enough, chance * utility, -1))
            plan, outlook = forecast.plans[best], f"I give it a {chance[best]:.0%} chance of passing"
        last = self._offers[-1]
        swaps = [f"{new} in place of {last[issue]} ({issue})" for issue, new in _changes(last, plan).items()]
        message = f"I can move to {listed(swaps)}." if swaps else "I stand by my plan."
        note = f"I now aim for {max(0, self._aspiration):.2f}. This plan {self._assess(plan)}; {outlook}."
        return CouncilMove(plan=plan, message=message), note

    def _critique_all(self) -> tuple[CouncilMove, str]:
        view = self._view
        names = {seat: member.name for seat, member in view.setup.members.items() if seat != view.seat}
        critiques = {seat: self._critique(view.table[seat]) for seat in names}
        sentences = [
            f"{opening} the {'plans' if len(proposers) > 1 else 'plan'} of {listed(proposers)}."
            for stance, opening in _STANCES.items()
            if (proposers := [names[seat] for seat in names if critiques[seat].stance == stance])
        ]
        note = " ".join(f"{name}'s plan {self._assess(view.table[seat])}." for seat, name in names.items())
        message = " ".join(sentences) or "There is no other plan to discuss."
        return CouncilMove(critiques=critiques, message=message), note or message

    def _critique(self, plan: Plan) -> Critique:
        if self._me.is_satisfied(plan):
            if self._is_good_enough(self._catalog.only(plan)):
                return Critique("support")
            return Critique("accept", _changes(plan, self._improve(plan)))
        mended = plan
        for _ in range(MOST_CHANGES):
            if not self._me.is_satisfied(mended):
                mended = self._improve(mended)
        return Critique("object", _changes(plan, mended))

    def _is_good_enough(self, plans: Plans) -> Mask:
        """Whether each plan is one that I hold out for, and leaves no more to check than my ideal does."""
        utility, satisfied = self._me.evaluate(plans)
        is_as_sure = self._me.unknowns(plans) <= self._me.unknowns(self._catalog.only(self._ideal))
        return np.asarray(satisfied & is_as_sure & (utility >= self._aspiration))

    def _improve(self, plan: Plan) -> Plan:
        """The best single change, or none."""
        plans = self._catalog.around(plan)
        utility, _ = self._me.evaluate(plans)
        return plans[np.argmax(utility - self._me.effort(plans, shortfall_weight=1))]

    def _assess(self, plan: Plan) -> str:
        faults = self._me.faults(plan)
        return f"won't do: {listed(faults)}" if faults else f"is worth {self._me.utility(plan):.2f} to me"


def _changes(before: Plan, after: Plan) -> Plan:
    return {issue: option for issue, option in after.items() if option != before[issue]}


@plays("council", role=MEDIATOR)
def mediator(view: CouncilView, turn: Turn) -> CouncilMove:
    """Tables the passing plan of highest harmony, or its best guess at one from the debate."""
    move, turn.note = _solve(view) if view.parties else _infer(view)
    return (
        move if view.setup.agenda.brief else saying(move, f"{move.message} It is {spelled(move.plan or {})}.")
    )


def _solve(view: CouncilView) -> tuple[CouncilMove, str]:
    parties = tuple(view.parties.values())
    survey = Survey(CouncilScenario(agenda=view.setup.agenda, parties=parties, quorum=view.setup.quorum))
    note = f"Plans that pass: {int(survey.passing.sum()):,} of {len(survey.plans):,}."
    if (plan := survey.best_plan()) is not None:
        merit = "has the highest harmony"
        if any(each.unknowns(survey.plans)[survey.passing].any() for each in survey.interests):
            merit = "leaves least to check, and then has the highest harmony"
        if not survey.harmony[survey.passing].any():
            merit = "suits the most people, though each leaves somebody with nothing"
        message = f"I checked every plan. Of those that can pass, this one {merit}."
        return CouncilMove(plan=plan, message=message), note
    message = "I checked every plan, and none can pass. This one comes nearest."
    if fix := next(find_fixes(survey), None):
        return CouncilMove(plan=fix.choices, message=message), f"{note} This one would, given {fix.summary}."
    return CouncilMove(plan=survey.nearest_plan(), message=message), f"{note} It takes other options."


def _infer(view: CouncilView) -> tuple[CouncilMove, str]:
    forecast, members = forecast_of(view), view.setup.members
    chance = forecast.chance_of_passing()
    best = np.argmax(chance * harmony(forecast.utilities))
    odds = (f"{members[seat].name} {approval[best]:.0%}" for seat, approval in forecast.approvals.items())
    message = "From what I heard, this plan has the best prospect of passing and of being fair to all."
    note = f"I give it a {chance[best]:.0%} chance of passing. The chance of each yes: {', '.join(odds)}."
    return CouncilMove(plan=forecast.plans[best], message=message), note
