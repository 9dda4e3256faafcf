"""What anyone may read."""

from math import inf
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct
from msgspec.structs import asdict, replace

from parley_protocol.errors import Refusal
from parley_protocol.names import parse_match_id
from parley_protocol.records import MatchPage, MatchRecord
from parley_protocol.tournaments import HeadToHead, Timeline, TournamentInfo, TournamentList
from parley_server.gateway.match_lists import PageQuery, finished_page
from parley_server.gateway.routing import Call, Router
from parley_server.referee.requests import queries

router = Router()
_LIVE_MATCHES_LISTED = 50


class Health(Struct):
    status: str


class LiveQuery(Struct):
    after: Annotated[int, Meta(ge=0, lt=1 << 62)] | None = None
    limit: Annotated[int, Meta(ge=1)] = _LIVE_MATCHES_LISTED
    bot: str | None = None
    opponent: str | None = None
    history: bool = True


class ListQuery(PageQuery):
    history: bool = True
    """With false, `history` and `turns` are empty, and `moves` counts the turns."""


class BriefMatch(MatchRecord, kw_only=True):
    moves: int


class Rules(Struct):
    description: str


@router.route("GET", "/api/health")
async def health(call: Call) -> Health:
    """200 when the server is ready, 503 while it can't use its database or its bus."""
    if trouble := call.services.trouble:
        raise Refusal("unavailable", trouble)
    return Health("ok")


@router.route("GET", "/api/tournaments")
async def list_tournaments(call: Call) -> TournamentList:
    """Every tournament, newest first. Practice and mediations are not listed."""
    return TournamentList(await call.services.tournaments.summaries())


@router.route("GET", "/api/tournaments/{id}", for_anyone=True)
async def get_tournament(call: Call, id: str) -> TournamentInfo:
    """A tournament's status, entrants and standings."""
    tournaments = call.services.tournaments
    info = await tournaments.ask(id, queries.get_info, for_host=call.is_host)
    if info.is_private and not await call.may_read(id):
        return await tournaments.ask(id, queries.get_info, for_outsider=True)
    return info


@router.route("GET", "/api/tournaments/{id}/rules", for_anyone=True)
async def get_rules(call: Call, id: str) -> Rules:
    """How this tournament's matches are played and scored, in words."""
    rulebook = (await call.services.tournaments.recorder(id)).rulebook
    return Rules(rulebook.game.describe(rulebook.config_at(inf)))


@router.route("GET", "/api/tournaments/{id}/head-to-head")
async def get_head_to_head(call: Call, id: str) -> HeadToHead:
    """Each entrant's mean against each other one, in the main stage."""
    return await call.services.tournaments.ask(id, queries.get_head_to_head)


@router.route("GET", "/api/tournaments/{id}/timeline")
async def get_timeline(call: Call, id: str) -> Timeline:
    """Each entrant's mean as it stood at up to 64 moments."""
    return await call.services.tournaments.timeline(id)


@router.route("GET", "/api/tournaments/{id}/matches")
async def list_matches(call: Call, id: str, query: ListQuery) -> MatchPage:
    """Finished matches, in the order that they ended. Pass `next` as `after` to go on."""
    return _listed(await finished_page(call.services, id, query), query.history)


@router.route("GET", "/api/tournaments/{id}/live")
async def list_live_matches(call: Call, id: str, query: LiveQuery) -> MatchPage:
    """Up to 50 matches in play, oldest first, paged as finished ones are. A blind tournament shows none."""
    names, limit = tuple(filter(None, (query.bot, query.opponent))), min(query.limit, _LIVE_MATCHES_LISTED)
    page = await call.services.tournaments.ask(id, queries.get_live_page, names, query.after, limit)
    return _listed(page, query.history)


def _listed(page: MatchPage, with_history: bool) -> MatchPage:
    if not with_history:
        page.matches = [
            BriefMatch(**asdict(replace(each, history=[], turns=[])), moves=len(each.turns))
            for each in page.matches
        ]
    return page


@router.route("GET", "/api/matches/{id}")
async def get_match(call: Call, id: str) -> MatchRecord:
    """One match. `ending`, `scores` and `scenario` are null until they may be revealed."""
    return await call.services.tournaments.record(id)


@router.route("GET", "/api/matches/{id}/analysis")
async def get_analysis(call: Call, id: str) -> Any:
    """The game's analysis of a match whose scenario has been revealed; null if it offers none."""
    tournament, number = parse_match_id(id)
    recorder = await call.services.tournaments.recorder(tournament)
    log = await call.services.tournaments.stored_log(tournament, number)
    if log is None or not recorder.reveals_scenarios:
        raise Refusal("not_found", f"there is no revealed match {id!r}")
    return Raw(await call.services.analyses.of(recorder, log))
