"""Polls over HTTP: people answer from a shared link, each under a token that they make up."""

import asyncio
import secrets
from functools import lru_cache

import msgspec
import segno
from msgspec import Struct
from msgspec.structs import replace

from parley_arena.mediation.answers import (
    Outcome,
    Standing,
    StoredAnswer,
    digest,
    issues_of,
    outcome_of,
    request_of,
    scenario_for,
    standing,
)
from parley_arena.mediation.preparation import prepare
from parley_arena.mediation.report import general_doubts
from parley_arena.mediation.retention import POLLS, answers_to
from parley_arena.mediation.service import Mediations, guard_key
from parley_bots.advisor import Advisor
from parley_protocol.council import MOST_PARTIES, Label
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Stakeholder
from parley_protocol.names import name_key
from parley_protocol.polls import Answer, Choices, Person, PollView
from parley_server.gateway.routing import Call, Router

_SHORTEST_TOKEN = 16
# Anyone with the link may answer, so the rules alone read once a person has had the model this often.
_MOST_MODEL_READINGS = 10


class Debate(Struct, frozen=True):
    mediation: str
    basis: str
    """The digest of the request. The result is shown only while that still holds."""
    outcome: Outcome | None
    """Null if the organiser typed for everyone."""


class StoredPoll(Struct, frozen=True, kw_only=True):
    """A stored format."""

    version: int = 1
    organiser: str
    """The digest of their token."""
    choices: Choices
    debate: Debate | None = None


class NewPoll(Struct):
    id: str
    token: str
    """The organiser's. It is not shown again."""


class Withdrawal(Struct):
    name: Label


def add_poll_routes(router: Router, mediations: Mediations) -> None:
    retention = mediations.retention

    async def load(call: Call, id: str) -> tuple[StoredPoll, list[StoredAnswer]]:
        poll = await retention.read(call.services, POLLS, id, StoredPoll)
        stored = await call.services.store.documents(answers_to(id))
        answers = [msgspec.json.decode(each, type=StoredAnswer) for each in stored.values()]
        return poll, sorted(answers, key=lambda each: name_key(each.answer.name))

    @router.route("POST", "/api/polls", status=201)
    async def post_poll(call: Call, body: Choices) -> NewPoll:
        """List a group's choices, for each person to answer."""
        guard_key(call)
        id, token = f"poll-{secrets.token_hex(12)}", secrets.token_hex(24)
        poll = StoredPoll(organiser=digest(token), choices=await _checked(body))
        await retention.save(call.services, POLLS, id, poll)
        return NewPoll(id, token)

    @router.route("GET", "/api/polls/{id}")
    async def get_poll(call: Call, id: str) -> PollView:
        """The choices, who has answered, the caller's own rows, and what they may know of the result."""
        poll, answers = await load(call, id)
        standings = await _standings(poll.choices, answers)
        own = {each.answer.name for each in answers if _holds(call, each.owner)}
        shared = {each.answer.name: each.answer.words for each in answers if each.answer.is_shared}
        visible = own | shared.keys()
        debate = poll.debate if poll.debate and poll.debate.basis == _basis(poll.choices, standings) else None
        url = f"{call.services.public_url or str(call.request.base_url).rstrip('/')}/council/{id}"
        return PollView(
            id=id,
            choices=poll.choices,
            url=url,
            qr=_qr(url),
            provider=mediations.advisor.provider,
            expires_at=await retention.expiry(call.services, id),
            is_organiser=_holds(call, poll.organiser),
            people=[Person(each.name, row.is_confirmed, shared.get(each.name)) for row, each in standings],
            rows=[row for row, each in standings if each.name in own],
            result=debate.outcome.seen_with(visible) if debate and debate.outcome else None,
            mediation=debate.mediation if debate and len(visible) == len(answers) else None,
        )

    @router.route("PUT", "/api/polls/{id}")
    async def put_poll(call: Call, id: str, body: Choices) -> PollView:
        """Change the choices. People are asked again about the options that changed."""
        poll, answers = await load(call, id)
        _require(call, poll.organiser)
        if not body.issues and any(each.owner != poll.organiser for each in answers):
            raise Refusal(
                "conflict", "keep a choice: with none, the plan would be a brief of everyone's words"
            )
        choices = await _checked(body)
        await _standings(choices, answers)
        await retention.update(call.services, id, (POLLS, id), replace(poll, choices=choices))
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/answers")
    async def post_answer(call: Call, id: str, body: Answer) -> PollView:
        """Give an answer, or replace one's own."""
        poll, answers = await load(call, id)
        if len(call.token) < _SHORTEST_TOKEN:
            advice = f"make up a token of {_SHORTEST_TOKEN} characters or more: `Authorization: Bearer TOKEN`"
            raise Refusal("unauthorized", advice)
        if not _holds(call, poll.organiser) and (body.veto or not poll.choices.issues):
            raise Refusal(
                "forbidden", "only the organiser may give a veto, or answer a poll that has no choices"
            )
        if earlier := _answer_of(body.name, answers):
            _check_name_is_own(call, earlier)
        elif len(answers) >= MOST_PARTIES:
            raise Refusal("conflict", f"a poll takes {MOST_PARTIES} people, and this one is full")
        answer = replace(body, name=body.name.strip())
        stored = await _read(mediations.advisor, poll.choices, answer, digest(call.token), earlier)
        await _standings(poll.choices, [stored])
        # Of two people who take one name at once, only the first gets it.
        first = await call.services.store.add_document(*_place(id, body.name), msgspec.json.encode(stored))
        _check_name_is_own(call, msgspec.json.decode(first, type=StoredAnswer))
        await retention.update(call.services, id, _place(id, body.name), stored)
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/withdraw")
    async def withdraw_answer(call: Call, id: str, body: Withdrawal) -> PollView:
        """Remove one's own answer or, as the organiser, anyone's."""
        poll, answers = await load(call, id)
        if stored := _answer_of(body.name, answers):
            _require(call, stored.owner, poll.organiser)
            await call.services.store.put_documents({_place(id, body.name): None})
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/start")
    async def start_poll(call: Call, id: str) -> PollView:
        """Mediate on the answers so far."""
        poll, answers = await load(call, id)
        _require(call, poll.organiser)
        if not answers:
            raise Refusal("conflict", "nobody has answered yet")
        standings = await _standings(poll.choices, answers)
        people = [each.stakeholder for each in standings]
        guests = {each.answer.name for each in answers if each.owner != poll.organiser}
        prepared = replace(
            await prepare(mediations.advisor, request_of(poll.choices, people), ()),
            extractors={each.answer.name: each.understanding.extractor for each in answers},
            unconfirmed=tuple(each.name for each in people if each.name in guests and not each.confirmed),
        )
        mediation = await mediations.start_debate(call.services, prepared, id, private=bool(guests))
        outcome = None
        if guests:
            reply = await mediations.reply(call.services, mediation)
            outcome = outcome_of(reply, list(general_doubts(prepared, reply.agents)))
        debate = Debate(mediation, _basis(poll.choices, standings), outcome)
        # Read again, since the choices may have been changed meanwhile.
        poll, _ = await load(call, id)
        await retention.update(call.services, id, (POLLS, id), replace(poll, debate=debate))
        return await get_poll(call, id)

    @router.route("DELETE", "/api/polls/{id}")
    async def delete_poll(call: Call, id: str) -> dict[str, str]:
        """Remove a poll for good, with its answers and its mediations."""
        poll, _ = await load(call, id)
        if not call.is_host:
            _require(call, poll.organiser)
        await retention.delete(call.services, id)
        return {"id": id}


async def _read(
    advisor: Advisor, choices: Choices, answer: Answer, owner: str, earlier: StoredAnswer | None
) -> StoredAnswer:
    if earlier and (earlier.answer.words, earlier.answer.small_talk) == (answer.words, answer.small_talk):
        return replace(earlier, answer=answer)
    readings, issues = earlier.readings + 1 if earlier else 1, issues_of(choices)
    reader = advisor if readings <= _MOST_MODEL_READINGS else Advisor()
    return StoredAnswer(
        owner=owner,
        answer=answer,
        understanding=await reader.understand(answer.words, issues, choices.aliases, answer.small_talk),
        read_against=digest(issues),
        readings=readings,
    )


def _answer_of(name: str, answers: list[StoredAnswer]) -> StoredAnswer | None:
    return next((each for each in answers if name_key(each.answer.name) == name_key(name)), None)


def _place(poll: str, name: str) -> tuple[str, str]:
    """The collection and the key of an answer."""
    return answers_to(poll), digest(name_key(name))


def _holds(call: Call, owner: str) -> bool:
    return secrets.compare_digest(owner, digest(call.token))


def _require(call: Call, *owners: str) -> None:
    if not any(_holds(call, owner) for owner in owners):
        raise Refusal("forbidden", "that is for the organiser, or for whoever gave the answer")


def _check_name_is_own(call: Call, stored: StoredAnswer) -> None:
    if not _holds(call, stored.owner):
        advice = "use another name, or ask the organiser to remove that answer"
        raise Refusal("conflict", f"someone has already answered as {stored.answer.name}; {advice}")


@lru_cache(maxsize=64)
def _qr(url: str) -> list[str]:
    return ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix]


async def _checked(choices: Choices) -> Choices:
    """The choices with a key for each option. Raises `Refusal` if they can't be played."""
    await asyncio.to_thread(scenario_for, choices, Stakeholder(name="anyone"))
    keys = [option.key for issue in choices.issues for option in issue.options if option.key]
    if len(set(keys)) < len(keys):
        raise Refusal("bad_message", "two options have the same key; leave it out of a new one")
    issues = []
    for issue in choices.issues:
        options = (replace(each, key=each.key or secrets.token_hex(6)) for each in issue.options)
        issues.append(replace(issue, options=tuple(options)))
    return replace(choices, issues=tuple(issues))


async def _standings(choices: Choices, answers: list[StoredAnswer]) -> list[Standing]:
    return await asyncio.to_thread(lambda: [standing(choices, each) for each in answers])


def _basis(choices: Choices, standings: list[Standing]) -> str:
    return digest((choices, [each.stakeholder for each in standings]))
