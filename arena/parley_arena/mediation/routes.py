"""The mediation service over HTTP."""

import asyncio
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from parley_arena.mediation.demos import TITLES, demo_file
from parley_arena.mediation.grid import grid
from parley_arena.mediation.polls import add_poll_routes
from parley_arena.mediation.preparation import PreparedRequest, playable, prepare, unknown_field_notices
from parley_arena.mediation.retention import MEDIATIONS
from parley_arena.mediation.service import Mediations, guard_key
from parley_games.council.scenarios import check_options
from parley_games.matching.vocabulary import table
from parley_protocol.constraints import Constraints
from parley_protocol.council import Aliases, Issue, Prose
from parley_protocol.errors import Refusal
from parley_protocol.mediation import (
    Cell,
    Extractor,
    MediationReply,
    MediationRequest,
    SimulationReply,
    SimulationRequest,
)
from parley_protocol.names import match_id
from parley_server.gateway.routes.pages import add_service_pages
from parley_server.gateway.routing import Call, Router


class Statement(Struct):
    text: Prose
    issues: tuple[Issue, ...] = ()
    """The options that the words are about. With them, much more is understood."""
    aliases: Aliases = {}


class Grid(Struct):
    cells: list[Cell]


class Extraction(Constraints, frozen=True, kw_only=True):
    extractor: Extractor
    notice: str | None
    """Why the rules ran although there is a model."""


class Started(Struct):
    id: str
    match: str


class Deleted(Struct):
    id: str


class Demo(Struct):
    name: str
    title: str
    request: MediationRequest


class CouncilInfo(Struct):
    has_model: bool
    """A model helps to read the texts, suggests options and argues."""
    provider: str | None
    """Where people's words are then sent."""
    needs_token: bool
    """Whether this caller must show the host token to start a mediation."""
    days_kept: float
    """How long a new mediation is kept. 0 is until the host deletes it."""
    demos: list[Demo]
    aliases: dict[str, tuple[str, ...]]
    kinds: dict[str, tuple[str, ...]]


def mediation_router(mediations: Mediations) -> Router:
    router = Router()
    add_service_pages(router, "council", Path(__file__).with_name("web"), "/council", "/council/{id}")

    @router.route("POST", "/api/constraints")
    async def understand(call: Call, body: Statement) -> Extraction:
        """Turn one person's words into constraints."""
        guard_key(call)
        try:
            check_options(body.issues, body.aliases)
        except ValueError as error:
            raise Refusal("bad_message", str(error)) from None
        reading = await mediations.advisor.understand(body.text, body.issues, body.aliases)
        return Extraction(**asdict(reading.constraints), extractor=reading.extractor, notice=reading.notice)

    @router.route("POST", "/api/grid")
    async def get_grid(call: Call, body: MediationRequest) -> Grid:
        """Whether each option suits each person, and why. The constraints must be structured."""
        guard_key(call)
        return Grid(await asyncio.to_thread(lambda: list(grid(playable(body)))))

    @router.route("POST", "/api/negotiate")
    async def negotiate(call: Call, body: MediationRequest) -> MediationReply:
        """Find a group's best compromise, and check it."""
        guard_key(call)
        return await mediations.negotiate(call.services, body, unknown_field_notices(call.raw_body, body))

    @router.route("POST", "/api/simulate")
    async def simulate(call: Call, body: SimulationRequest) -> SimulationReply:
        """Mediate with and without some changes, on the same options."""
        guard_key(call)
        return await mediations.simulate(call.services, body, unknown_field_notices(call.raw_body, body))

    @router.route("POST", "/api/mediations", status=202)
    async def begin_mediation(call: Call, body: MediationRequest) -> Started:
        """As `/api/negotiate`, but answers when the debate starts, so that it can be watched."""
        guard_key(call)
        prepared = await prepare(mediations.advisor, body, unknown_field_notices(call.raw_body, body))
        mediation = await mediations.start_debate(call.services, prepared)
        return Started(mediation, match_id(mediation, 0))

    @router.route("GET", "/api/mediations/{id}")
    async def get_mediation(call: Call, id: str) -> MediationReply:
        """A mediation's reply. Waits if the debate is still on."""
        return await mediations.reply(call.services, id)

    @router.route("DELETE", "/api/mediations/{id}", host_only=True)
    async def delete_mediation(call: Call, id: str) -> Deleted:
        """Remove a mediation for good, with its debate and its what-ifs."""
        await mediations.retention.read(call.services, MEDIATIONS, id, PreparedRequest)
        await mediations.retention.delete(call.services, id)
        return Deleted(id)

    @router.route("GET", "/api/council")
    async def get_council(call: Call) -> CouncilInfo:
        """The demo requests, the validator's vocabulary, and what this server can do."""
        aliases = {thing: names for thing, names in table("names").items() if names}
        provider, days = mediations.advisor.provider, mediations.retention.days
        demos = [
            Demo(name, title, msgspec.json.decode(demo_file(name), type=MediationRequest))
            for name, title in TITLES.items()
        ]
        return CouncilInfo(
            bool(provider), provider, not call.may_spend_key, days, demos, aliases, table("kinds")
        )

    add_poll_routes(router, mediations)
    return router
