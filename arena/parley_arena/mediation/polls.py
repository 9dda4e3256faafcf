"""Polls: people answer from a shared link, each with a token of their own, and the organiser starts."""

import asyncio
import secrets
from dataclasses import dataclass

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from parley_arena.mediation.answers import Standing, StoredAnswer, digest, issues_of, request_of, standing
from parley_arena.mediation.outcomes import Outcome, outcome_of
from parley_arena.mediation.preparation import playable, prepare
from parley_arena.mediation.report import general_doubts
from parley_arena.mediation.retention import POLLS, answers_to
from parley_arena.mediation.service import Mediations
from parley_bots.advisor import Advisor
from parley_protocol.council import MOST_PARTIES
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Stakeholder
from parley_protocol.names import name_key
from parley_protocol.polls import Answer, Choices, Person, PollView
from parley_server.gateway.services import Services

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


async def create_poll(mediations: Mediations, services: Services, choices: Choices) -> tuple[str, str]:
    """Its id, and the organiser's token."""
    id, token = f"poll-{secrets.token_hex(12)}", secrets.token_hex(24)
    poll = StoredPoll(organiser=digest(token), choices=await _checked(choices))
    await mediations.retention.save(services, id, poll, collection=POLLS)
    return id, token


@dataclass
class OpenPoll:
    """One poll, in the hands of the holder of one token."""

    mediations: Mediations
    services: Services
    id: str
    token: str

    async def view(self, url: str, qr: list[str]) -> PollView:
        poll, answers, expires_at = await self._load()
        standings = await _standings(poll.choices, answers)
        own = [
            each.row for each, stored in zip(standings, answers, strict=True) if self._is_own(stored.owner)
        ]
        visible = {each.answer.name for each in answers if each.answer.is_shared or self._is_own(each.owner)}
        debate = poll.debate if poll.debate and poll.debate.basis == _basis(poll.choices, standings) else None
        return PollView(
            id=self.id,
            choices=poll.choices,
            url=url,
            qr=qr,
            provider=self.mediations.advisor.provider,
            expires_at=expires_at,
            is_organiser=self._is_own(poll.organiser),
            people=[
                Person(row.answer.name, row.is_confirmed, row.answer.words if row.answer.is_shared else None)
                for row, _ in standings
            ],
            rows=own,
            result=debate.outcome.seen_with(visible) if debate and debate.outcome else None,
            mediation=debate.mediation if debate and len(visible) == len(answers) else None,
        )

    async def answer(self, answer: Answer) -> None:
        poll, answers, _ = await self._load()
        is_organiser, key = self._is_own(poll.organiser), name_key(answer.name)
        if len(self.token) < _SHORTEST_TOKEN:
            raise Refusal(
                "unauthorized",
                f"make up a token of {_SHORTEST_TOKEN} characters or more: `Authorization: Bearer TOKEN`",
            )
        if not is_organiser and (answer.veto or not poll.choices.issues):
            raise Refusal(
                "forbidden", "only the organiser may give a veto, or answer a poll that has no choices"
            )
        earlier = next((each for each in answers if name_key(each.answer.name) == key), None)
        if earlier:
            self._check_name_is_own(earlier)
        elif len(answers) >= MOST_PARTIES:
            raise Refusal("conflict", f"a poll takes {MOST_PARTIES} people, and this one is full")
        stored = await self._read(poll.choices, replace(answer, name=answer.name.strip()), earlier)
        await asyncio.to_thread(standing, poll.choices, stored)
        encoded = msgspec.json.encode(stored)
        # Of two people who take one name at once, only the first gets it.
        first = await self.services.store.add_document(answers_to(self.id), digest(key), encoded)
        self._check_name_is_own(msgspec.json.decode(first, type=StoredAnswer))
        await self._put(answers_to(self.id), digest(key), stored)

    async def withdraw(self, name: str) -> None:
        poll, answers, _ = await self._load()
        for stored in answers:
            if name_key(stored.answer.name) == name_key(name):
                self._require(stored.owner, poll.organiser)
                await self.services.store.put_documents({(answers_to(self.id), digest(name_key(name))): None})

    async def change(self, choices: Choices) -> None:
        poll, answers, _ = await self._load()
        self._require(poll.organiser)
        if not choices.issues and any(each.owner != poll.organiser for each in answers):
            raise Refusal(
                "conflict", "keep a choice: with none, the plan would be a brief of everyone's words"
            )
        choices = await _checked(choices)
        await _standings(choices, answers)
        await self._put(POLLS, self.id, replace(poll, choices=choices))

    async def start(self) -> None:
        poll, answers, _ = await self._load()
        self._require(poll.organiser)
        if not answers:
            raise Refusal("conflict", "nobody has answered yet")
        standings = await _standings(poll.choices, answers)
        guests = [
            each.row
            for each, stored in zip(standings, answers, strict=True)
            if stored.owner != poll.organiser
        ]
        request = request_of(poll.choices, [each.stakeholder for each in standings])
        prepared = replace(
            await prepare(self.mediations.advisor, request, ()),
            extractors={each.answer.name: each.understanding.extractor for each in answers},
            unconfirmed=tuple(row.answer.name for row in guests if not row.is_confirmed),
        )
        mediation = await self.mediations.start_debate(
            self.services, prepared, self.id, is_private=bool(guests)
        )
        outcome = None
        if guests:
            reply = await self.mediations.reply(self.services, mediation)
            outcome = outcome_of(reply, list(general_doubts(prepared, reply.agents)))
        # Read again, since the choices may have been changed meanwhile.
        debate, (poll, _, _) = Debate(mediation, _basis(poll.choices, standings), outcome), await self._load()
        await self._put(POLLS, self.id, replace(poll, debate=debate))

    async def delete(self) -> None:
        poll, _, _ = await self._load()
        if not self.services.identities.is_host(self.token):
            self._require(poll.organiser)
        await self.mediations.retention.delete(self.services, self.id, POLLS)

    async def _read(self, choices: Choices, answer: Answer, earlier: StoredAnswer | None) -> StoredAnswer:
        if earlier and (earlier.answer.words, earlier.answer.small_talk) == (answer.words, answer.small_talk):
            return replace(earlier, answer=answer)
        readings, issues = earlier.readings + 1 if earlier else 1, issues_of(choices)
        advisor = self.mediations.advisor if readings <= _MOST_MODEL_READINGS else Advisor()
        return StoredAnswer(
            owner=digest(self.token),
            answer=answer,
            understanding=await advisor.understand(answer.words, issues, choices.aliases, answer.small_talk),
            read_against=digest(issues),
            readings=readings,
        )

    async def _load(self) -> tuple[StoredPoll, list[StoredAnswer], float | None]:
        poll, expires_at = await self.mediations.retention.read(self.services, POLLS, self.id)
        stored = await self.services.store.documents(answers_to(self.id))
        answers = [msgspec.json.decode(each, type=StoredAnswer) for each in stored.values()]
        answers.sort(key=lambda each: name_key(each.answer.name))
        return msgspec.json.decode(poll, type=StoredPoll), answers, expires_at

    async def _put(self, collection: str, key: str, document: object) -> None:
        await self.mediations.retention.update(self.services, self.id, collection, key, document)

    def _is_own(self, owner: str) -> bool:
        return secrets.compare_digest(owner, digest(self.token))

    def _require(self, *owners: str) -> None:
        if not any(map(self._is_own, owners)):
            raise Refusal("forbidden", "that is for the organiser, or for whoever gave the answer")

    def _check_name_is_own(self, stored: StoredAnswer) -> None:
        if not self._is_own(stored.owner):
            advice = "use another name, or ask the organiser to remove that answer"
            raise Refusal("conflict", f"someone has already answered as {stored.answer.name}; {advice}")


async def _checked(choices: Choices) -> Choices:
    """The choices with a key for each option. Raises `Refusal` if they can't be played."""
    await asyncio.to_thread(playable, request_of(replace(choices, quorum=None), [Stakeholder(name="anyone")]))
    keys = [option.key for issue in choices.issues for option in issue.options if option.key]
    if len(set(keys)) < len(keys):
        raise Refusal("bad_message", "two options have the same key; leave it out of a new one")
    issues = (
        replace(
            issue,
            options=tuple(replace(each, key=each.key or secrets.token_hex(6)) for each in issue.options),
        )
        for issue in choices.issues
    )
    return replace(choices, issues=tuple(issues))


async def _standings(choices: Choices, answers: list[StoredAnswer]) -> list[Standing]:
    return await asyncio.to_thread(lambda: [standing(choices, each) for each in answers])


def _basis(choices: Choices, standings: list[Standing]) -> str:
    return digest((choices, [each.stakeholder for each in standings]))
