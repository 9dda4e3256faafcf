"""From a request in people's words to one that can be played."""

import asyncio
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_arena.mediation.grid import rows_as_read
from parley_bots.advisor import Advisor
from parley_games.council.scenarios import party_of, scenario_of
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilScenario
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Change, Extractor, MediationRequest, Stakeholder

Notices = tuple[str, ...]
"""The first of a reply's warnings."""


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
    prepared = await _understand(
        advisor, PreparedRequest(request=request, notices=notices, has_ignored_fields=bool(notices))
    )
    request, notices = prepared.request, prepared.notices
    if not request.issues:
        suggestion = await advisor.suggest(request.context, [party_of(each) for each in request.stakeholders])
        notices += (suggestion.notice,) if suggestion.notice else ()
        if suggestion.issues:
            request = replace(
                request, issues=suggestion.issues, currency=suggestion.currency or request.currency
            )
    if request.issues:
        # Fixed now, so that changing a budget later can't change what the prices mean.
        request = replace(request, currency=playable(request).agenda.currency)
    return replace(prepared, request=request, notices=notices)


def check_names(request: MediationRequest, changes: Mapping[str, object]) -> None:
    names = [each.name for each in request.stakeholders]
    for name in changes:
        if name not in names:
            raise Refusal("bad_message", f"changes: there is no {name[:200]!r}; there are {', '.join(names)}")


async def amend(
    advisor: Advisor, prepared: PreparedRequest, changes: Mapping[str, str | Change]
) -> PreparedRequest:
    """The options stay as they were, so that the changes alone make the difference."""
    stakeholders = tuple(
        _changed(each, changes[each.name]) if each.name in changes else each
        for each in prepared.request.stakeholders
    )
    extractors = {name: extractor for name, extractor in prepared.extractors.items() if name not in changes}
    request = replace(prepared.request, stakeholders=stakeholders)
    what_if = await _understand(
        advisor, replace(prepared, request=request, extractors=extractors, is_what_if=True)
    )
    return replace(what_if, request=await asyncio.to_thread(_asked_again, prepared.request, what_if.request))


def _asked_again(before: MediationRequest, after: MediationRequest) -> MediationRequest:
    """A Yes that was only carried over does not cover what the change adds."""
    old_rows, new_rows = rows_as_read(playable(before)), rows_as_read(playable(after))

    def checked(old: Stakeholder, new: Stakeholder) -> Stakeholder:
        was, now = old.constraints, new.constraints
        if not isinstance(was, Constraints) or not isinstance(now, Constraints):
            return new

        def has_lapsed(issue: str, option: str) -> bool:
            is_carried = was.corrections.get(issue, {}).get(option) and now.corrections[issue][option]
            seen, faced = (rows[new.name].objections(issue, option) for rows in (old_rows, new_rows))
            return bool(is_carried) and not faced <= seen

        corrections = {
            issue: {option: suits for option, suits in answers.items() if not has_lapsed(issue, option)}
            for issue, answers in now.corrections.items()
        }
        return replace(new, constraints=replace(now, corrections=corrections))

    return (
        replace(after, stakeholders=tuple(map(checked, before.stakeholders, after.stakeholders)))
        if before.issues
        else after
    )


def _changed(stakeholder: Stakeholder, change: str | Change) -> Stakeholder:
    if isinstance(change, str):
        return replace(stakeholder, constraints=change, confirmed=False)
    fields = asdict(change)
    threshold = fields.pop("threshold")
    seen = stakeholder.constraints if isinstance(stakeholder.constraints, Constraints) else Constraints()
    is_seen = {*change.unparsed} <= {*seen.unparsed} and change.budget_is_total <= seen.budget_is_total
    return replace(
        stakeholder,
        constraints=Constraints(**fields),
        confirmed=stakeholder.confirmed and is_seen,
        words="",
        threshold=stakeholder.threshold if threshold is None else threshold,
    )


async def _understand(advisor: Advisor, prepared: PreparedRequest) -> PreparedRequest:
    stakeholders = prepared.request.stakeholders
    texts = {each.name: each.constraints for each in stakeholders if isinstance(each.constraints, str)}
    issues, aliases = prepared.request.issues or (), prepared.request.aliases
    found = await asyncio.gather(*(advisor.understand(text, issues, aliases) for text in texts.values()))
    readings = dict(zip(texts, found, strict=True))
    understood = tuple(
        replace(each, constraints=readings[each.name].constraints, words=texts[each.name])
        if each.name in readings
        else each
        for each in stakeholders
    )
    return replace(
        prepared,
        request=replace(prepared.request, stakeholders=understood),
        extractors=prepared.extractors | {name: reading.extractor for name, reading in readings.items()},
        notices=(
            *prepared.notices,
            *(f"{name}: {each.notice}" for name, each in readings.items() if each.notice),
        ),
    )
