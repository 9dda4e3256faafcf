"""When no plan can pass: the smallest changes that would let one."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import asdict, replace

from parley_games.council.interests import Interests, Threshold
from parley_games.council.plans import Floats, Plans
from parley_games.council.survey import Survey
from parley_games.council.validator import Budget, Need, Rule
from parley_games.wording import figure, limit_text, money
from parley_protocol.council import Plan
from parley_protocol.mediation import Change, Fix

# So small that no amount of shortfall outweighs one more change.
_SHORTFALL_WEIGHT = 1e-4


def find_fixes(survey: Survey) -> Iterator[Fix]:
    """Fewest changes first, then least shortfall. None includes all the changes of an earlier one.

    There may be none: no fix breaks an allergy, a diet or a need of access, even of someone outvoted.
    """
    plans, vetoes = survey.plans, np.array(survey.vetoes)
    efforts = np.empty((len(vetoes), len(plans)))
    for party, interests in enumerate(survey.interests):
        efforts[party] = _effort(interests, plans)
    others_needed = max(0, survey.quorum - int(vetoes.sum()))
    others = efforts[~vetoes]
    if others_needed < len(others):
        others.sort(axis=0)
    totals = efforts[vetoes].sum(axis=0) + others[:others_needed].sum(axis=0)
    for rule in (rule for each in survey.interests for rule in each.rules if not rule.is_negotiable):
        totals[rule.broken(plans)] = np.inf
    while np.isfinite(totals[best := int(totals.argmin())]):
        cheapest = [party for party in np.argsort(efforts[:, best], kind="stable") if not vetoes[party]]
        won_over = [
            survey.interests[party] for party in sorted([*np.flatnonzero(vetoes), *cheapest[:others_needed]])
        ]
        plan = plans[best]
        broken = {each: rules for each in won_over if (rules := _broken(each, plan))}
        yield _fix(broken, plan)
        same_again = np.ones(len(plans), bool)
        for rules in broken.values():
            for rule in rules:
                same_again &= rule.broken(plans)
        totals[same_again] = np.inf


def _effort(interests: Interests, plans: Plans) -> Floats:
    effort = np.zeros(len(plans))
    for rule in interests.rules:
        if (broken := rule.broken(plans)).any():
            shortfall = rule.shortfall(plans)
            effort += broken * (1 + _SHORTFALL_WEIGHT * shortfall / (1 + shortfall))
    return effort


def _broken(interests: Interests, plan: Plan) -> list[Rule]:
    return [rule for rule in interests.rules if rule.judge(plan)[0] == "violated"]


def _fix(broken: dict[Interests, list[Rule]], plan: Plan) -> Fix:
    changes, lines = {}, []
    for interests, rules in broken.items():
        change, asks = Change(**asdict(interests.constraints)), []
        for rule in rules:
            change, ask = _give_way(interests, change, rule, plan)
            asks.append(ask)
        changes[interests.party.name] = change
        lines.append(f"{interests.party.name}: {', '.join(asks)}")
    return Fix("; ".join(lines), changes, plan)


def _give_way(interests: Interests, change: Change, rule: Rule, plan: Plan) -> tuple[Change, str]:
    plans = Plans.of(interests.catalog, plan)
    if isinstance(rule, Budget):
        cost = float(rule.spending(plans)[0])
        gap, amount = money(round(abs(cost - rule.value), 6), rule.currency), rule.amount(cost)
        if rule.kind == "budget_max":
            return replace(change, budget_max=cost), f"{gap} more (a budget of {amount})"
        return replace(change, budget_min=cost), f"{gap} less (a minimum of {amount})"
    if isinstance(rule, Threshold):
        reached = float(rule.measure(plans)[0])
        ask = f"a threshold of {figure(reached)} in place of {figure(rule.value)}"
        return replace(change, threshold=reached), ask
    assert isinstance(rule, Need) and rule.need.remedy
    if rule.kind == "limit":
        limits = tuple(each for each in change.limits if limit_text(each) != rule.value)
        return replace(change, limits=limits), rule.need.remedy
    kept = tuple(term for term in getattr(change, rule.kind) if term != rule.value)
    return replace(change, **{rule.kind: kept}), rule.need.remedy
