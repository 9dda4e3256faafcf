"""Pages of finished matches, even where they depend on what the store can't see: scores and later voids."""

from collections.abc import AsyncIterator, Callable, Container
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, json

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.records import Ending, MatchRecord
from parley_server.gateway.routing import Call
from parley_server.gateway.services import Services
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.storage.snapshots import decode_log
from parley_server.runtime.clock import TimeSlice
from parley_server.runtime.loading import stored_matches
from parley_server.store import MatchFilter

MOST_SORTED = 50_000


class Paging(Struct):
    after: Annotated[int, Meta(ge=0, lt=1 << 62)] | None = None
    limit: Annotated[int, Meta(ge=1)] = 100
    bot: str | None = None
    opponent: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.bot, self.opponent)))


class PageQuery(Paging):
    ending: Ending | None = None
    newest_first: bool = False
    sort: Literal["lowest", "highest"] | None = None
    """By the score of `bot`. Matches that gave it none come last."""


async def finished_matches(
    call: Call, query: PageQuery, show: Callable[[MatchRecord], MatchRecord], notes_of: Container[str] = ()
) -> tuple[list[Any], str | None]:
    """A page, and the next one's cursor. Each match is encoded by itself, so that play is not held up."""
    recorder, find = await call.recorder(), _by_score if query.sort else _in_order
    logs, cursor = await find(call.services, recorder, query, min(query.limit, limits.PAGE_SIZE))
    matches, time_slice = [], TimeSlice()
    for log in logs:
        matches.append(Raw(json.encode(show(recorder.of_log(log, notes_of)))))
        await time_slice.give_way_if_due()
    return matches, None if cursor is None else str(cursor)


async def _in_order(
    services: Services, recorder: Recorder, query: PageQuery, limit: int
) -> tuple[list[MatchLog], int | None]:
    logs: list[MatchLog] = []
    last = None
    async for position, log in _scan(services, recorder, query, query.after, limit + 1):
        if len(logs) == limit:
            return logs, last
        logs.append(log)
        last = position
    return logs, None


async def _by_score(
    services: Services, recorder: Recorder, query: PageQuery, limit: int
) -> tuple[list[MatchLog], int | None]:
    """The cursor counts the rows on earlier pages."""
    if query.bot is None:
        raise Refusal("bad_message", "query: `sort` goes by one entrant's score, so it needs `bot`")
    if recorder.state.hides_scores:
        raise Refusal("conflict", "scores are hidden until the end, so matches can't be sorted by them yet")
    sign, ranking = 1 if query.sort == "lowest" else -1, list[tuple[bool, float, int]]()
    async for _, log in _scan(services, recorder, query, None, MOST_SORTED):
        if len(ranking) == MOST_SORTED:
            raise Refusal(
                "too_large", f"{MOST_SORTED:,} matches can be sorted; name an opponent or an ending"
            )
        seat = recorder.rulebook.seats[log.deal.lineup.index(query.bot)]
        score = log.scores[seat] if log.scores and log.number not in recorder.state.voided else None
        ranking.append((score is None, sign * (score or 0), log.number))
    start, tournament = query.after or 0, recorder.rulebook.tournament
    page = sorted(ranking)[start : start + limit]
    logs = [await services.tournaments.stored_log(tournament, number) for *_, number in page]
    return list(filter(None, logs)), start + limit if start + limit < len(ranking) else None


async def _scan(
    services: Services, recorder: Recorder, query: PageQuery, after: int | None, expected: int
) -> AsyncIterator[tuple[int, MatchLog]]:
    """The store has each match under the ending that it was played to, whatever the host ruled later."""
    tournament, voided = recorder.rulebook.tournament, recorder.state.voided
    ending = None if query.ending == "void" and voided else query.ending
    stored = MatchFilter(query.names, ending, query.newest_first)
    async for position, packed in stored_matches(services.store, tournament, after, stored, expected):
        log = decode_log(packed)
        if query.ending in (None, "void" if log.number in voided else log.ending):
            yield position, log
