"""A mediation is a private tournament of one council match between house bots."""

import asyncio
import secrets
from collections.abc import Iterator

import msgspec
from msgspec.structs import asdict

from parley_arena.mediation.preparation import Notices, PreparedRequest, amend, playable, prepare
from parley_arena.mediation.report import Report
from parley_arena.mediation.retention import MEDIATIONS, Retention
from parley_bots.advisor import Advisor
from parley_protocol import PARTY
from parley_protocol.council import MEDIATOR
from parley_protocol.errors import Refusal
from parley_protocol.mediation import (
    Difference,
    MediationReply,
    MediationRequest,
    SimulationReply,
    SimulationRequest,
)
from parley_protocol.names import house_name, match_id
from parley_protocol.tournaments import Settings
from parley_server.gateway.routing import Call
from parley_server.gateway.services import Services
from parley_server.referee.creation import with_fillers
from parley_server.referee.requests import queries

_MODEL_BOTS = {PARTY: house_name("gemini-delegate"), MEDIATOR: house_name("gemini-mediator")}
_MOVE_SECONDS = 60
_LOOK_SECONDS = 0.05
_REPORTS_AT_ONCE = 2


def guard_key(call: Call) -> None:
    if not call.may_spend_key:
        raise Refusal(
            "unauthorized",
            "others can reach this server, and a mediation may spend its model key; "
            "send the host token, as `Authorization: Bearer TOKEN`",
        )


class Mediations:
    def __init__(self, advisor: Advisor, retention: Retention) -> None:
        self.retention = retention
        self.advisor = advisor
        # A report on two million plans takes a few hundred megabytes for a moment.
        self._reporting = asyncio.Semaphore(_REPORTS_AT_ONCE)

    async def negotiate(
        self, services: Services, request: MediationRequest, notices: Notices
    ) -> MediationReply:
        prepared = await prepare(self.advisor, request, notices)
        return await self.reply(services, await self.start_debate(services, prepared))

    async def simulate(
        self, services: Services, request: SimulationRequest, notices: Notices
    ) -> SimulationReply:
        names = [each.name for each in request.stakeholders]
        if strangers := [name[:200] for name in request.changes if name not in names]:
            problem = f"changes: there is no {strangers[0]!r}; there are {', '.join(names)}"
            raise Refusal("bad_message", problem)
        as_it_is = await prepare(self.advisor, msgspec.convert(asdict(request), MediationRequest), notices)
        what_if = await amend(self.advisor, as_it_is, request.changes)
        baseline = await self.start_debate(services, as_it_is, request.origin)
        before = await self.reply(services, baseline)
        after = await self.reply(services, await self.start_debate(services, what_if, baseline))
        return SimulationReply(**asdict(after), baseline=before, differences=_differences(before, after))

    async def reply(self, services: Services, mediation: str) -> MediationReply:
        """Waits for the debate to end."""
        prepared = await self.retention.read(services, MEDIATIONS, mediation, PreparedRequest)
        expires_at = await self.retention.expiry(services, mediation)
        while (info := await services.tournaments.ask(mediation, queries.get_info)).status != "finished":
            if info.status != "running":
                raise Refusal("unavailable", f"the mediation {mediation} is {info.status}, not running")
            await asyncio.sleep(_LOOK_SECONDS)
        record = await services.tournaments.record(match_id(mediation, 0), notes_of=info.entrants)
        if record.ending not in ("deal", "no_deal"):
            cause = record.reason or f"{', '.join(record.forfeited)} stopped answering"
            raise Refusal("unavailable", f"the debate broke off ({cause}); the server's log may say why")
        async with self._reporting:
            return await asyncio.to_thread(lambda: Report(prepared, record).reply(expires_at))

    async def start_debate(
        self, services: Services, prepared: PreparedRequest, parent: str | None = None, private: bool = False
    ) -> str:
        """The new mediation's id, as soon as its debate has started.

        It is deleted with its `parent`. No model speaks in a private one, since it might tell a secret.
        """
        settings = Settings(
            id=f"mediation-{secrets.token_hex(16)}",
            game="council",
            rules={"rounds": prepared.request.rounds, "disclosure": prepared.request.disclosure},
            scenario=msgspec.to_builtins(await asyncio.to_thread(playable, prepared.request)),
            matches_per_pair=1,
            move_seconds=_MOVE_SECONDS,
            absent_seconds=1,
            closed=True,
        )
        state = services.tournaments.new_state(settings, "private")
        state = with_fillers(state, _MODEL_BOTS if self.advisor.provider and not private else {})
        await self.retention.save(services, MEDIATIONS, settings.id, prepared, parent)
        await services.tournaments.create(state)
        await services.tournaments.start(settings.id)
        return settings.id


def _differences(before: MediationReply, after: MediationReply) -> list[Difference]:
    old, new = dict(_facts(before)), dict(_facts(after))
    return [Difference(*key, old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)]


def _facts(reply: MediationReply) -> Iterator[tuple[tuple[str, str | None], object]]:
    yield ("is_valid", None), reply.is_valid
    yield ("status", None), reply.status
    yield ("harmony_score", None), reply.harmony_score
    yield ("cost", None), reply.final_plan.cost
    for issue, option in reply.final_plan.choices.items():
        yield ("choice", issue), option
    for agent in reply.agents:
        facts = asdict(agent.constraints) | {"threshold": agent.threshold, "utility": agent.utility}
        for what, value in facts.items():
            yield (what, agent.name), value
