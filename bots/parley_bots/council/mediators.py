"""The deterministic mediator: exact under full disclosure, and inferring from the transcript otherwise."""

import numpy as np
from msgspec.structs import replace

from parley_bots.council.delegates import clipped
from parley_bots.council.forecast import forecast_of
from parley_games.council.fixes import find_fixes
from parley_games.council.interests import harmony
from parley_games.council.survey import Survey
from parley_games.wording import spelled
from parley_protocol.council import MEDIATOR, CouncilMove, CouncilScenario, CouncilView
from parley_sdk import Turn, plays


@plays("council", role=MEDIATOR)
def mediator(view: CouncilView, turn: Turn) -> CouncilMove:
    """Tables the passing plan of highest harmony, or its best guess at one from the debate."""
    move, turn.note = _solve(view) if view.parties else _infer(view)
    if view.setup.agenda.brief:
        return move
    return replace(move, message=clipped(f"{move.message} It is {spelled(move.plan or {})}."))


def _solve(view: CouncilView) -> tuple[CouncilMove, str]:
    setup = view.setup
    survey = Survey(
        CouncilScenario(agenda=setup.agenda, parties=tuple(view.parties.values()), quorum=setup.quorum)
    )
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
