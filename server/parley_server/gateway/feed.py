"""What spectators are shown. A feed looks at play every so often, so its rate is bounded by design."""

from collections.abc import Iterable
from contextlib import suppress

from parley_protocol.errors import Refusal
from parley_protocol.feed import Snapshot
from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Summary, TournamentInfo
from parley_server.referee.requests import queries
from parley_server.runtime.tournaments import TournamentService

_MATCHES_ON_SHOW = 4
_LOBBY_TOURNAMENTS = 8
_URGENCY = {"running": 0, "paused": 1, "open": 1, "finished": 2}


def _is_settled(known: TournamentInfo, stored: Summary) -> bool:
    """Asking about a finished tournament would load it again, so that waits until its summary changes."""
    fields = Summary.__struct_fields__
    return known.status == "finished" and all(
        getattr(known, name) == getattr(stored, name) for name in fields
    )


class Feed:
    """One tournament's feed, or with none the lobby's: the few most active tournaments."""

    def __init__(self, tournaments: TournamentService, tournament: str | None) -> None:
        self._tournaments = tournaments
        self._tournament = tournament
        self._infos: dict[str, TournamentInfo] = {}
        self._on_show: dict[str, MatchRecord] = {}

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(list(self._infos.values()), list(self._on_show.values()))

    async def look(self, with_standings: bool) -> tuple[list[MatchRecord], list[TournamentInfo]]:
        """The matches on show, and the tournaments that have changed since the last look."""
        infos = await self._look_at_tournaments() if with_standings else self._infos
        on_show = {record.id: record for record in await self._look_at_matches(infos.values())}
        changed = [info for info in infos.values() if info != self._infos.get(info.id)]
        self._infos, self._on_show = infos, on_show
        return list(on_show.values()), changed

    async def _look_at_tournaments(self) -> dict[str, TournamentInfo]:
        if self._tournament is not None:
            return {
                self._tournament: await self._tournaments.ask(
                    self._tournament, queries.get_info, for_outsider=True
                )
            }
        summaries = await self._tournaments.summaries()
        running = self._running()
        summaries.sort(key=lambda each: _URGENCY["running" if each.id in running else each.status])
        infos = {}
        for summary in summaries[:_LOBBY_TOURNAMENTS]:
            known = self._infos.get(summary.id)
            # A tournament whose plugin is gone must not take the lobby down.
            with suppress(Refusal):
                settled = known if known and _is_settled(known, summary) else None
                infos[summary.id] = settled or await self._tournaments.ask(
                    summary.id, queries.get_info, for_outsider=True
                )
        return infos

    def _running(self) -> set[str]:
        return {info.id for info in self._infos.values() if info.status == "running"}

    async def _look_at_matches(self, infos: Iterable[TournamentInfo]) -> list[MatchRecord]:
        active = [
            info.id
            for info in infos
            if self._tournament or info.status != "finished" or info != self._infos.get(info.id, None)
        ]
        share = max(1, _MATCHES_ON_SHOW // max(len(active), 1))
        records: list[MatchRecord] = []
        for tournament in active:
            records += await self._tournaments.ask(tournament, queries.get_matches_on_show, share)
        # Whoever saw a match begin sees it end.
        shown = {record.id for record in records}
        for record in self._on_show.values():
            if record.ending is None and record.id not in shown:
                with suppress(Refusal):
                    records.append(await self._tournaments.record_for_anyone(record.id))
        return records
