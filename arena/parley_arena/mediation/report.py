"""The reply to a mediation. Every verdict and figure in it comes from the validator, none from a bot."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from parley_arena.mediation.grid import question
from parley_arena.mediation.preparation import PreparedRequest
from parley_arena.mediation.trace import Trace
from parley_bots.council.house import NO_ANSWER
from parley_games.council.conflicts import find_conflict, find_fixes
from parley_games.council.scenarios import budget_currencies
from parley_games.council.survey import Survey
from parley_games.council.validator import Interests
from parley_games.matching.brief import DAY, EXCLUDE, INCLUDE, is_open, shared_windows
from parley_games.matching.migrations import with_grid
from parley_games.wording import limit_text, listed, money, shown, spelled
from parley_protocol.council import CouncilEntry, CouncilScenario, Plan, party_seats
from parley_protocol.mediation import (
    Agent,
    Concession,
    FinalPlan,
    MediationReply,
    Metrics,
    Question,
    Step,
    Swap,
)
from parley_protocol.narration import retyped
from parley_protocol.records import MatchRecord

_MOST_FIXES = 3
_MOST_IN_HEADLINE = 3


def general_doubts(prepared: PreparedRequest, agents: list[Agent]) -> Iterator[str]:
    """What keeps a plan from being `agreed`, apart from people's own needs. Anyone may know it."""
    is_estimated = any(issue.estimated for issue in prepared.request.issues or ())
    if is_estimated and any(each.checks for each in agents):
        yield "the options' prices and tags are a model's estimates"
    if prepared.has_ignored_fields:
        yield "the request has a field that was ignored"
    yield from (f"{name} has not confirmed their row" for name in prepared.unconfirmed)


class Report:
    def __init__(self, prepared: PreparedRequest, record: MatchRecord) -> None:
        self._prepared, self._record = prepared, record
        self._scenario = with_grid(retyped(record.scenario, CouncilScenario))
        self._agenda = self._scenario.agenda
        self._history: list[CouncilEntry] = retyped(record.history, list[CouncilEntry])
        self._survey = Survey(self._scenario)
        self._catalog = self._survey.plans.catalog
        self._seats = dict(zip(party_seats(len(self._scenario.parties)), self._survey.interests, strict=True))
        self._synthesis = next(entry for entry in self._history if entry.phase == "synthesis")
        self._plan = self._synthesis.plan or {}
        self._is_valid = record.ending == "deal"
        self._is_possible = bool(self._survey.passing.any())
        self._fixes = [] if self._is_possible else list(islice(find_fixes(self._survey), _MOST_FIXES))
        self._is_estimated = any(issue.estimated for issue in self._agenda.issues)
        self._agents = [self._agent(seat, interests) for seat, interests in self._seats.items()]
        self._trace = Trace(record, self._history, {agent.seat: agent.name for agent in self._agents})

    def reply(self, expires_at: float | None) -> MediationReply:
        checks = [check for agent in self._agents for check in agent.checks]
        bests = zip(self._agents, self._survey.best_utilities, strict=True)
        doubts = [line for each in self._survey.interests for line in each.to_check(self._plan)]
        to_check = [*doubts, *general_doubts(self._prepared, self._agents)] if self._is_valid else []
        return MediationReply(
            id=self._record.tournament,
            final_plan=self._final_plan(to_check),
            harmony_score=_tidy(self._survey.harmony_of(self._plan)),
            is_valid=self._is_valid,
            status="no_agreement" if not self._is_valid else "needs_checking" if to_check else "agreed",
            to_check=to_check,
            questions=list(self._questions()),
            is_what_if=self._prepared.is_what_if,
            expires_at=expires_at,
            violations=[check for check in checks if check.verdict == "violated"],
            unknowns=[check for check in checks if check.verdict == "unknown"],
            warnings=list(dict.fromkeys(self._warnings())),
            conflict=None if self._is_possible else find_conflict(self._survey),
            fixes=self._fixes,
            concessions={agent.name: self._concession(agent.seat, best) for agent, best in bests},
            agents=self._agents,
            options_source="brief"
            if self._agenda.brief
            else "estimated"
            if self._is_estimated
            else "request",
            issues=self._agenda.issues,
            request=replace(self._prepared.request, origin=self._record.tournament),
            messages=self._trace.messages,
            metrics=Metrics(
                rounds=self._prepared.request.rounds,
                round_seconds=self._trace.round_seconds,
                total_seconds=self._trace.total_seconds,
                messages=len(self._trace.messages),
                lost_turns=sum(message.fault is not None for message in self._trace.messages),
                plans=len(self._survey.plans),
                passing_plans=int(self._survey.passing.sum()),
            ),
        )

    def _agent(self, seat: str, interests: Interests) -> Agent:
        party = interests.party
        return Agent(
            name=party.name,
            description=party.description,
            seat=seat,
            bot=self._record.seats[seat],
            constraints=interests.constraints,
            extractor=self._prepared.extractors.get(party.name),
            utility=_tidy(interests.utility(self._plan)),
            score=interests.score(self._plan),
            threshold=party.threshold,
            veto=party.veto,
            satisfied=interests.is_satisfied(self._plan),
            accepted=any(entry.accept for entry in self._history if entry.seat == seat),
            checks=interests.checks(self._plan),
            preferences_met=interests.preferences_met(self._plan),
            unread=[each.clause for each in interests.doubts_in(self._plan) if each.clause],
        )

    def _concession(self, seat: str, best: float) -> Concession:
        me = self._seats[seat]
        offers = [entry for entry in self._history if entry.seat == seat and entry.plan is not None]
        opening = held = offers[0].plan or {}
        steps = []
        for revision in (entry for entry in offers if entry.phase == "revision"):
            plan = revision.plan or {}
            utility = me.utility(plan)
            steps.append(Step(revision.round, _tidy(utility), _tidy(best - utility), _losses(me, held, plan)))
            held = plan
        final = me.utility(self._plan)
        return Concession(
            best_utility=_tidy(best),
            final_utility=_tidy(final),
            concession=_tidy(best - final),
            gave_up=_losses(me, opening, self._plan) if final < best else [],
            rounds=steps,
        )

    def _final_plan(self, to_check: list[str]) -> FinalPlan:
        plans = self._catalog.only(self._plan)
        cost = float(plans.cost[0]) if plans.priced[0] and not self._agenda.brief else None
        windows = shared_windows((agent.constraints for agent in self._agents), self._agenda.currency)
        periods = {agent.constraints.budget_period for agent in self._agents} - {None}
        return FinalPlan(
            choices=self._plan,
            cost=cost,
            currency=self._agenda.currency,
            budget=list(filter(is_open, windows)) if len(periods) < 2 else [],
            summary=" ".join(self._summary(cost, to_check)),
            explanation=self._synthesis.message,
            brief=self._brief_lists() if self._agenda.brief else None,
        )

    def _questions(self) -> Iterator[Question]:
        for agent in self._agents:
            doubts = [check.reason for check in agent.checks if check.verdict == "unknown"]
            if asked := question(agent.unread, list(dict.fromkeys(doubts))):
                yield Question(agent.name, asked)

    def _summary(self, cost: float | None, to_check: list[str]) -> Iterator[str]:
        if not self._is_valid:
            yield f"No agreement. {'The mediator tried' if self._is_possible else 'This came nearest'}:"
        else:
            if to_check:
                more = len(to_check) - _MOST_IN_HEADLINE
                items = [*to_check[:_MOST_IN_HEADLINE], *[f"and {more} more"] * (more > 0)]
                yield f"Needs checking: {'; '.join(items)}."
            yield "A brief to search with:" if self._agenda.brief else "The plan:" if to_check else "Agreed:"
        yield f"{self._brief() if self._agenda.brief else spelled(self._plan)}."
        if cost is not None:
            amount = money(cost, self._agenda.currency)
            yield f"It costs {'an estimated ' * self._is_estimated}{amount} each."
        if unhappy := [agent.name for agent in self._agents if not agent.satisfied]:
            yield f"It does not suit {listed(unhappy)}."

    def _brief(self) -> str:
        lists = [f"{heading} {listed(things)}" for heading, things in self._brief_lists().items()]
        return "; ".join(lists) or "nobody set a budget or asked for anything"

    def _brief_lists(self) -> dict[str, list[str]]:
        """Needs apart from wishes, and allergies from dislikes."""
        headings = "budget", "days", "limits", "must have", "must avoid", "allergies", "would like"
        lists: dict[str, list[str]] = {heading: [] for heading in headings}
        ways = [way for each in self._survey.interests for rule in each.needs for way in rule.need.ways]
        for thing, decision in self._plan.items():
            number = self._catalog.numbers[thing, decision]
            if decision in (INCLUDE, EXCLUDE):
                is_needed = any(number in way.any_of for way in ways)
                heading = "must avoid" if decision == EXCLUDE else "must have" if is_needed else "would like"
                lists[heading].append(shown(thing))
            elif thing == DAY:
                best = self._verdicts(self._plan)
                days = (day for issue, day in self._catalog.choices if issue == DAY)
                lists["days"] = [day for day in days if self._verdicts(self._plan | {DAY: day}) == best]
            elif self._catalog.options[number].cost is not None:
                lists["budget"].append(decision)
        for agent in self._agents:
            lists["limits"] += map(limit_text, agent.constraints.limits)
            lists["allergies"] += map(shown, agent.constraints.allergies)
        return {heading: list(dict.fromkeys(things)) for heading, things in lists.items() if things}

    def _verdicts(self, plan: Plan) -> list[str]:
        return [check.verdict for each in self._survey.interests for check in each.checks(plan)]

    def _warnings(self) -> Iterator[str]:
        yield from self._prepared.notices
        if self._agenda.brief:
            yield "No options were given, so this is a brief. For a plan, add some with prices and tags."
        if self._is_estimated:
            yield "A model suggested the options. Their prices and tags are estimates: check them first."
        currencies = sorted({*budget_currencies(self._scenario.parties), self._agenda.currency or ""} - {""})
        if len(currencies) > 1:
            yield (
                f"Mixed currencies: {listed(currencies)}. No rate is guessed, so some budgets go unchecked. "
                "State them all in one currency."
            )
            if self._agenda.currency is None and not self._agenda.brief:
                yield "The prices have no currency either. Set `currency`, and the budgets in it are checked."
        for interests in self._seats.values():
            yield from _personal_warnings(interests, self._plan)
        if not (self._is_possible or self._fixes):
            yield "No fix is offered: each would cost somebody their health, diet or access. Add options."
        if self._is_possible and not self._is_valid and self._prepared.request.disclosure == "debate":
            yield "Some plan can pass, but the debate did not find it. Try more rounds, or full disclosure."
        for message in self._trace.messages:
            if message.fault:
                yield f"A turn of {message.sender} was lost ({message.fault}); a default move was played."
            elif message.content["message"].startswith(NO_ANSWER):
                yield "The model failed on some turns, so the rules played them; the trace says why."


def _personal_warnings(interests: Interests, plan: Plan) -> Iterator[str]:
    name = interests.party.name
    yield from (f"{name} {each.text}." for each in interests.doubts_in(plan) if each.clause)
    for aside in interests.constraints.asides:
        yield f'{name} said "{aside}", which was taken as a remark and not as a need.'
    only = interests.catalog.only(plan)
    for rule in interests.needs:
        # Most often a tag was forgotten, and nobody need give anything up.
        if rule.is_unlisted and rule.judge(only)[0] != "met":
            yield f"{name} {rule.text}, which no option lists. If one has it, add the tag."
        if assumption := rule.assumption(only):
            yield f"For {name}: {assumption}. Ask, to be sure."


def _losses(interests: Interests, before: Plan, after: Plan) -> list[Swap]:
    """The changes that cost this party something. One that it doesn't mind is no concession."""
    was, now = interests.utility(before), interests.utility(after)
    return [
        Swap(issue, old, new)
        for issue, old in before.items()
        if (new := after[issue]) != old
        and (interests.utility(before | {issue: new}) < was or interests.utility(after | {issue: old}) > now)
    ]


def _tidy(value: float) -> float:
    return round(value, 9) + 0.0
