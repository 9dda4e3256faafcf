"""What anyone may read."""

from functools import partial
from math import inf
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct
from msgspec.structs import asdict, replace

from parley_protocol.errors import Refusal
from parley_protocol.names import parse_match_id
from parley_protocol.records import MatchPage, MatchRecord
from parley_protocol.tournaments import HeadToHead, Timeline, TournamentInfo, TournamentList
from parley_server.gateway.match_lists import PageQuery, Paging, finished_matches
from parley_server.gateway.routing import Call, Router
from parley_server.referee.requests import queries

router = Router()
_LIVE_MATCHES_LISTED = 50


class LiveQuery(Paging):
    limit: Annotated[int, Meta(ge=1)] = _LIVE_MATCHES_LISTED
    history: bool = True


class ListQuery(PageQuery):
    history: bool = True
    """With false, `history` and `turns` are empty, and `moves` counts the turns."""


class BriefMatch(MatchRecord, kw_only=True):
    moves: int


class Rules(Struct):
    description: str


@router.route("GET", "/api/tournaments")
async def list_tournaments(call: Call) -> TournamentList:
    """Every tournament, newest first. Practice and mediations are not listed."""
    return TournamentList(await call.services.tournaments.summaries())


@router.route("GET", "/api/tournaments/{id}", for_anyone=True)
async def get_tournament(call: Call) -> TournamentInfo:
    """A tournament's status, entrants and standings."""
    info = await call.ask(queries.get_info, for_host=call.is_host)
    if info.is_private and not await call.may_read():
        return await call.ask(queries.get_info, for_outsider=True)
    return info


@router.route("GET", "/api/tournaments/{id}/rules", for_anyone=True)
async def get_rules(call: Call) -> Rules:
    """How this tournament's matches are played and scored, in words."""
    rulebook = (await call.recorder()).rulebook
    return Rules(rulebook.game.describe(rulebook.config_at(inf)))


@router.route("GET", "/api/tournaments/{id}/head-to-head")
async def get_head_to_head(call: Call) -> HeadToHead:
    """Each entrant's mean against each other one, in the main stage."""
    return await call.ask(queries.get_head_to_head)


@router.route("GET", "/api/tournaments/{id}/timeline")
async def get_timeline(call: Call, id: str) -> Timeline:
    """Each entrant's mean as it stood at up to 64 moments."""
    return await call.services.tournaments.timeline(id)


@router.route("GET", "/api/tournaments/{id}/matches")
async def list_matches(call: Call, query: ListQuery) -> MatchPage:
    """Finished matches, in the order that they ended. Pass `next` as `after` to go on."""
    return MatchPage(*await finished_matches(call, query, partial(_listed, query.history)))


@router.route("GET", "/api/tournaments/{id}/live")
async def list_live_matches(call: Call, query: LiveQuery) -> MatchPage:
    """Up to 50 matches in play, oldest first, paged as finished ones are. A blind tournament shows none."""
    limit = min(query.limit, _LIVE_MATCHES_LISTED)
    page = await call.ask(queries.get_live_page, query.names, query.after, limit)
    return MatchPage([_listed(query.history, each) for each in page.matches], page.next)


def _listed(with_history: bool, record: MatchRecord) -> MatchRecord:
    if with_history:
        return record
    return BriefMatch(**asdict(replace(record, history=[], turns=[])), moves=len(record.turns))


@router.route("GET", "/api/matches/{id}")
async def get_match(call: Call, id: str) -> MatchRecord:
    """One match. `ending`, `scores` and `scenario` are null until they may be revealed."""
    return await call.services.tournaments.record(id)


@router.route("GET", "/api/matches/{id}/analysis")
async def get_analysis(call: Call, id: str) -> Any:
    """The game's analysis of a match whose scenario has been revealed; null if it offers none."""
    recorder, log = await call.recorder(), await call.services.tournaments.stored_log(*parse_match_id(id))
    if log is None or not recorder.reveals_scenarios:
        raise Refusal("not_found", f"there is no revealed match {id!r}")
    return Raw(await call.services.tournaments.derived.analysis(recorder, log))
