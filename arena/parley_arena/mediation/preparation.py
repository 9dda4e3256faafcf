"""From a request in people's words to one that can be played."""

import asyncio
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_arena.mediation.grid import RowAsRead, rows_as_read
from parley_bots.advisor import Advisor
from parley_games.council.scenarios import party_of, scenario_of
from parley_protocol import frames
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilScenario
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Change, Extractor, MediationRequest, Stakeholder

Notices = tuple[str, ...]
"""The first of a reply's warnings."""
_MOST_NOTICES = 10
# So that the reply of /api/constraints can be sent back as it is.
_EXPECTED = {"extractor", "notice"}


class PreparedRequest(Struct, frozen=True, kw_only=True):
    """A stored format."""

    version: int = 1
    request: MediationRequest
    """With structured constraints, and any suggested options."""
    extractors: dict[str, Extractor] = {}
    """By stakeholder."""
    notices: Notices = ()
    has_ignored_fields: bool = False
    """One of them may have been a misspelt constraint."""
    is_what_if: bool = False
    unconfirmed: tuple[str, ...] = ()
    """Those who answered a poll and had not confirmed their row."""


def playable(request: MediationRequest) -> CouncilScenario:
    try:
        return scenario_of(request)
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


async def prepare(advisor: Advisor, request: MediationRequest, notices: Notices) -> PreparedRequest:
    # Whatever is wrong besides the texts is refused before a model is paid to read them.
    wordless = tuple(replace(each, constraints=None) for each in request.stakeholders)
    await asyncio.to_thread(playable, replace(request, stakeholders=wordless))
    prepared = PreparedRequest(request=request, notices=notices, has_ignored_fields=bool(notices))
    prepared = await _understand(advisor, prepared)
    request, notices = prepared.request, prepared.notices
    if not request.issues:
        found = await advisor.suggest(request.context, [party_of(each) for each in request.stakeholders])
        notices += (found.notice,) if found.notice else ()
        if found.issues:
            request = replace(request, issues=found.issues, currency=found.currency or request.currency)
    if request.issues:
        # Fixed now, so that changing a budget later can't change what the prices mean.
        request = replace(request, currency=playable(request).agenda.currency)
    return replace(prepared, request=request, notices=notices)


async def amend(advisor: Advisor, base: PreparedRequest, changes: dict[str, str | Change]) -> PreparedRequest:
    """The options stay as they were, so that the changes alone make the difference."""
    people = tuple(_changed(each, changes.get(each.name)) for each in base.request.stakeholders)
    extractors = {name: extractor for name, extractor in base.extractors.items() if name not in changes}
    what_if = replace(base, request=replace(base.request, stakeholders=people), extractors=extractors)
    what_if = await _understand(advisor, what_if)
    request = await asyncio.to_thread(_asked_again, base.request, what_if.request)
    return replace(what_if, request=request, is_what_if=True)


def _asked_again(before: MediationRequest, after: MediationRequest) -> MediationRequest:
    rows = rows_as_read(playable(before)), rows_as_read(playable(after))
    people = tuple(map(_without_lapsed, after.stakeholders, *rows))
    return replace(after, stakeholders=people) if before.issues else after


def _without_lapsed(person: Stakeholder, old: RowAsRead, new: RowAsRead) -> Stakeholder:
    """A Yes that was only carried over does not cover what the change adds."""

    def has_lapsed(issue: str, option: str) -> bool:
        is_carried = all(row.constraints.corrections.get(issue, {}).get(option) for row in (old, new))
        return is_carried and not new.objections(issue, option) <= old.objections(issue, option)

    kept = {
        issue: {option: suits for option, suits in answers.items() if not has_lapsed(issue, option)}
        for issue, answers in new.constraints.corrections.items()
    }
    if isinstance(person.constraints, Constraints):
        return replace(person, constraints=replace(person.constraints, corrections=kept))
    return person


def _changed(person: Stakeholder, change: str | Change | None) -> Stakeholder:
    if change is None:
        return person
    if isinstance(change, str):
        return replace(person, constraints=change, confirmed=False)
    seen = person.constraints if isinstance(person.constraints, Constraints) else Constraints()
    is_seen = {*change.unparsed} <= {*seen.unparsed} and change.budget_is_total <= seen.budget_is_total
    return replace(
        person,
        constraints=msgspec.convert(asdict(change), Constraints),
        confirmed=person.confirmed and is_seen,
        words="",
        threshold=person.threshold if change.threshold is None else change.threshold,
    )


async def _understand(advisor: Advisor, prepared: PreparedRequest) -> PreparedRequest:
    request, extractors, notices = prepared.request, dict(prepared.extractors), list(prepared.notices)
    people = {each.name: each for each in request.stakeholders}
    texts = {name: each.constraints for name, each in people.items() if isinstance(each.constraints, str)}
    readings = (advisor.understand(text, request.issues or (), request.aliases) for text in texts.values())
    for name, reading in zip(texts, await asyncio.gather(*readings), strict=True):
        people[name] = replace(people[name], constraints=reading.constraints, words=texts[name])
        extractors[name] = reading.extractor
        notices += [f"{name}: {reading.notice}"] if reading.notice else []
    request = replace(request, stakeholders=tuple(people.values()))
    return replace(prepared, request=request, extractors=extractors, notices=tuple(notices))


def unknown_field_notices(data: bytes | bytearray, request: MediationRequest) -> tuple[str, ...]:
    """An unknown field is ignored, but it may be a misspelt constraint. `request` is `data` decoded."""
    notices = _unknown_fields(frames.decode(bytes(data), dict[str, Any]), msgspec.to_builtins(request), "")
    return tuple(islice(notices, _MOST_NOTICES))


def _unknown_fields(given: Any, kept: Any, path: str) -> Iterator[str]:
    if isinstance(given, list):
        for index, pair in enumerate(zip(given, kept, strict=True)):
            yield from _unknown_fields(*pair, f"{path}[{index}]")
    elif isinstance(given, dict):
        for name, value in given.items():
            place = f"{path}.{name[:80]}".removeprefix(".")
            if name in kept:
                yield from _unknown_fields(value, kept[name], place)
            elif name not in _EXPECTED:
                alike = get_close_matches(name[:80], kept, n=1)
                advice = f"Did you mean `{alike[0]}`?" if alike else f"The fields are {', '.join(kept)}."
                yield f"`{place}` is not a field, so it was ignored. {advice}"
