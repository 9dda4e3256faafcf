"""One person's answer to a poll, set against the choices as they now stand."""

import hashlib
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_arena.mediation.grid import RowAsRead
from parley_arena.mediation.preparation import playable
from parley_bots.advisor import Understanding
from parley_bots.extraction import extract
from parley_games.matching.index import OptionIndex
from parley_games.matching.periods import Convention, find_phrases
from parley_protocol.council import Issue
from parley_protocol.mediation import MediationRequest, Stakeholder
from parley_protocol.polls import Answer, Choices, OwnRow, PollCell, PollOption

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
    fields = asdict(choices)
    fields["issues"] = issues_of(choices)
    return MediationRequest(**fields, stakeholders=tuple(stakeholders))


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
        name=answer.name,
        description=answer.description,
        words=answer.words,
        veto=answer.veto,
        constraints=constraints,
    )
    agenda = playable(request_of(replace(choices, quorum=None), [person])).agenda
    index = OptionIndex(agenda.issues, agenda.aliases)
    as_read = RowAsRead(agenda, index, answer.name, constraints)
    options = [(issue.name, option) for issue in choices.issues for option in issue.options]
    basis = {_WORDS: digest((answer.words, constraints.unparsed, as_read.question()))}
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
        question=as_read.question(),
        cells=cells,
        basis=basis,
        is_confirmed=basis.items() <= answer.confirmed.items(),
    )
    return Standing(row, replace(person, constraints=constraints, confirmed=row.is_confirmed))


def _facts(option: PollOption) -> object:
    """A new name changes nothing, unless it gives another date."""
    dates = [phrase.period(Convention(is_day_first=True, is_pm=True)) for phrase in find_phrases(option.name)]
    return option.cost, sorted(option.tags), repr(dates)
