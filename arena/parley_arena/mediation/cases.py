"""From a request in people's words to a case that can be played."""

import asyncio
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_games.council.scenarios import party_of, scenario_of
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilScenario
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Advisor, Change, Extractor, MediationRequest, Stakeholder

Notices = tuple[str, ...]
"""The first of a reply's warnings."""


class Case(Struct, frozen=True, kw_only=True):
    """A stored format."""

    version: int = 1
    request: MediationRequest
    """With structured constraints, and any suggested options."""
    extractors: dict[str, Extractor] = {}
    """By stakeholder."""
    notices: Notices = ()


def playable(request: MediationRequest) -> CouncilScenario:
    try:
        return scenario_of(request)
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


async def open_case(advisor: Advisor, request: MediationRequest, notices: Notices) -> Case:
    # Whatever is wrong besides the texts is refused before a model is paid to read them.
    wordless = tuple(replace(each, constraints=None) for each in request.stakeholders)
    await asyncio.to_thread(playable, replace(request, stakeholders=wordless))
    case = await _understand(advisor, Case(request=request, notices=notices))
    request, notices = case.request, case.notices
    if not request.issues:
        suggestion = await advisor.suggest(request.context, [party_of(each) for each in request.stakeholders])
        notices += (suggestion.notice,) if suggestion.notice else ()
        if suggestion.issues:
            estimates = tuple(replace(issue, estimated=True) for issue in suggestion.issues)
            request = replace(request, issues=estimates, currency=suggestion.currency or request.currency)
    if request.issues:
        # Fixed now, so that changing a budget later can't change what the prices mean.
        request = replace(request, currency=playable(request).agenda.currency)
    return replace(case, request=request, notices=notices)


def check_names(request: MediationRequest, changes: Mapping[str, object]) -> None:
    names = [each.name for each in request.stakeholders]
    for name in changes:
        if name not in names:
            raise Refusal("bad_message", f"changes: there is no {name[:200]!r}; there are {', '.join(names)}")


async def amend(advisor: Advisor, case: Case, changes: Mapping[str, str | Change]) -> Case:
    """The options stay as they were, so that the changes alone make the difference."""
    stakeholders = tuple(
        _changed(each, changes[each.name]) if each.name in changes else each
        for each in case.request.stakeholders
    )
    extractors = {name: extractor for name, extractor in case.extractors.items() if name not in changes}
    request = replace(case.request, stakeholders=stakeholders)
    return await _understand(advisor, replace(case, request=request, extractors=extractors))


def _changed(stakeholder: Stakeholder, change: str | Change) -> Stakeholder:
    if isinstance(change, str):
        return replace(stakeholder, constraints=change)
    fields = asdict(change)
    threshold = fields.pop("threshold")
    return replace(
        stakeholder,
        constraints=Constraints(**fields),
        threshold=stakeholder.threshold if threshold is None else threshold,
    )


async def _understand(advisor: Advisor, case: Case) -> Case:
    stakeholders = case.request.stakeholders
    texts = {each.name: each.constraints for each in stakeholders if isinstance(each.constraints, str)}
    readings = dict(zip(texts, await asyncio.gather(*map(advisor.understand, texts.values())), strict=True))
    understood = tuple(
        replace(each, constraints=readings[each.name].constraints) if each.name in readings else each
        for each in stakeholders
    )
    return Case(
        request=replace(case.request, stakeholders=understood),
        extractors=case.extractors | {name: reading.extractor for name, reading in readings.items()},
        notices=(
            *case.notices,
            *(f"{name}: {each.notice}" for name, each in readings.items() if each.notice),
        ),
    )
