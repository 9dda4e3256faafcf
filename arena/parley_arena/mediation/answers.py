"""A poll's answers, set against the choices as they now stand, and what each may know of the result."""

import hashlib
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_arena.mediation.grid import rows_as_read
from parley_arena.mediation.preparation import playable
from parley_bots.advisor import Understanding
from parley_bots.extraction import extract
from parley_games.matching.periods import Convention, find_phrases
from parley_protocol.council import CouncilScenario, Issue
from parley_protocol.mediation import Agent, MediationReply, MediationRequest, Stakeholder
from parley_protocol.polls import Answer, Choices, OwnRow, PollCell, PollOption, PollResult

_WORDS = ""
"""The key of the words in a row's basis."""


class StoredAnswer(Struct, frozen=True, kw_only=True):
    """A stored format."""

    version: int = 1
    owner: str
    """The digest of its token."""
    answer: Answer
    understanding: Understanding
    read_against: str
    """The digest of the options that the words were read against."""
    readings: int = 1


class Standing(NamedTuple):
    row: OwnRow
    stakeholder: Stakeholder


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:32]


def issues_of(choices: Choices) -> tuple[Issue, ...]:
    return msgspec.convert(msgspec.to_builtins(choices.issues), tuple[Issue, ...])


def request_of(choices: Choices, stakeholders: list[Stakeholder]) -> MediationRequest:
    fields = asdict(replace(choices, issues=issues_of(choices)))
    return MediationRequest(**fields, stakeholders=tuple(stakeholders))


def scenario_for(choices: Choices, person: Stakeholder) -> CouncilScenario:
    """For that person alone. Raises `Refusal` if it can't be played."""
    return playable(request_of(replace(choices, quorum=None), [person]))


def standing(choices: Choices, stored: StoredAnswer) -> Standing:
    """Raises `Refusal` if the answer is past a limit."""
    return _standing(msgspec.json.encode((choices, stored)))


# Every open page asks again every few seconds.
@lru_cache(maxsize=64)
def _standing(encoded: bytes) -> Standing:
    choices, stored = msgspec.json.decode(encoded, type=tuple[Choices, StoredAnswer])
    answer, constraints = stored.answer, stored.understanding.constraints
    if stored.read_against != digest(issues := issues_of(choices)):
        constraints = extract(answer.words, issues, choices.aliases, answer.small_talk)
    person = Stakeholder(
        name=answer.name, description=answer.description, words=answer.words, veto=answer.veto
    )
    (as_read,) = rows_as_read(scenario_for(choices, replace(person, constraints=constraints)))
    options = [(issue.name, option) for issue in choices.issues for option in issue.options]
    basis = {_WORDS: digest((answer.words, constraints.unparsed, as_read.question))}
    corrections: dict[str, dict[str, bool]] = {}
    for issue, option in options:
        basis[option.key] = digest((_facts(option), sorted(as_read.objections(issue, option.name))))
        # A No is safe to keep while its author is asked again.
        if (tap := answer.taps.get(option.key)) and (tap.basis == basis[option.key] or not tap.suits):
            corrections.setdefault(issue, {})[option.name] = tap.suits
    constraints = replace(constraints, corrections=corrections)

    def is_asked_again(key: str) -> bool:
        tap = answer.taps.get(key)
        seen = {answer.confirmed.get(key), tap.basis if tap else None}
        return basis[key] not in seen and bool(answer.confirmed or tap)

    cells = [
        PollCell(
            key=option.key,
            verdict=cell.verdict,
            reason=cell.reason,
            can_correct=cell.can_correct,
            is_asked_again=is_asked_again(option.key),
        )
        for (_, option), cell in zip(options, as_read.cells(corrections), strict=False)
    ]
    row = OwnRow(
        answer=answer,
        constraints=constraints,
        notice=stored.understanding.notice,
        question=as_read.question,
        cells=cells,
        basis=basis,
        is_confirmed=basis.items() <= answer.confirmed.items(),
    )
    return Standing(row, replace(person, constraints=constraints, confirmed=row.is_confirmed))


def _facts(option: PollOption) -> object:
    """A new name changes nothing, unless it gives another date."""
    dates = [phrase.period(Convention(is_day_first=True, is_pm=True)) for phrase in find_phrases(option.name)]
    return option.cost, sorted(option.tags), repr(dates)


class Outcome(Struct, frozen=True):
    """A stored result, kept person by person so that each is shown only what they may know."""

    public: PollResult
    to_check: dict[str, list[str]]
    """By name."""
    conflict: list[tuple[str, str]]
    fixes: list[tuple[list[str], str]]
    """Each with the names of those whom it asks."""

    def seen_with(self, visible: Container[str]) -> PollResult:
        to_check = []
        for name, lines in self.to_check.items():
            to_check += lines if name in visible else [f"{name} has something to check"]
        conflict = (text if who in visible else f"something that {who} needs" for who, text in self.conflict)
        return replace(
            self.public,
            to_check=[*to_check, *self.public.to_check],
            conflict=list(dict.fromkeys(conflict)),
            fixes=[summary for names, summary in self.fixes if all(name in visible for name in names)],
        )


def outcome_of(reply: MediationReply, notes: list[str]) -> Outcome:
    """`notes` are for everyone."""
    plan = reply.final_plan
    public = PollResult(
        status=reply.status,
        choices=plan.choices,
        cost=plan.cost,
        currency=plan.currency,
        explanation=plan.explanation,
        to_check=notes if reply.is_valid else [],
        conflict=[],
        fixes=[],
        debate=[(message.sender, message.content["message"]) for message in reply.messages],
    )
    return Outcome(
        public,
        {agent.name: lines for agent in reply.agents if reply.is_valid and (lines := _open_points(agent))},
        [(need.stakeholder, need.text) for need in reply.conflict.constraints] if reply.conflict else [],
        [(list(fix.changes), fix.summary) for fix in reply.fixes],
    )


def _open_points(agent: Agent) -> list[str]:
    reasons = [check.reason for check in agent.checks if check.verdict != "met"]
    reasons += (f"“{each}” was not understood" for each in agent.unread)
    return [f"{agent.name}: {each}" for each in reasons]
