"""One tournament in play: dealing its matches, moving through its stages, and saving it."""

import logging
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import msgspec
from msgspec import Raw, Struct

from parley_protocol import Field
from parley_protocol.errors import Refusal
from parley_protocol.messages import Finished, RefereeMessage
from parley_protocol.names import is_house
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import AuditEntry, Status, Summary
from parley_server.formats import ROUND_ROBIN
from parley_server.referee.charter import Rulebook
from parley_server.referee.floor import Floor
from parley_server.referee.log import Deal, JournalLine, Play, Stop
from parley_server.referee.match import Match
from parley_server.referee.saving import Archived, Saved, Snapshot, Write, encode_log, lineup_column
from parley_server.referee.schedule import Schedule, Slot
from parley_server.referee.scoreboard import FINAL, MAIN, Scoreboard
from parley_server.referee.tables import Tables

logger = logging.getLogger(__name__)
_encode = msgspec.json.Encoder().encode

# Bounds what a restart must replay.
_JOURNAL_BYTES = 512_000
_WALKOVERS_PER_TICK = 500
_HOUSE_START_SECONDS = 60


class Effects(Struct):
    """Mail may go out only once every write of the same flush is stored."""

    tournament: str
    write: Write | None
    mail: Mapping[str, Sequence[RefereeMessage]]


class Tournament:
    def __init__(self, saved: Saved, plugins: Plugins, floor: Floor) -> None:
        snapshot, journal = saved.decode()
        self.charter = snapshot.charter
        self.settings = self.charter.settings
        self.rulebook = Rulebook(self.charter, plugins)
        self.floor = floor
        self.schedule = Schedule(snapshot.slots, self.rulebook.format.endless, self.rulebook.rng("schedule"))
        self.scoreboard = Scoreboard(self.charter, self.rulebook, snapshot.cells)
        self.tables = Tables(self.charter, self.rulebook, floor, self._archive)
        self.timeline = snapshot.timeline
        self.played = snapshot.played
        self.recent: deque[Match] = deque(maxlen=8)
        self._sequence = saved.sequence
        self._archived: list[Archived] = []
        self._amended = False
        self._snapshot_bytes = len(saved.snapshot)
        self._journal_bytes = sum(map(len, saved.journal))
        live = {log.number: Match.replay(self.rulebook, log) for log in snapshot.live}
        self._replay(live, journal)
        for match in live.values():
            self.tables.reopen(match)
        self.awake = floor.now, self.played
        """When play last began or came back to life, and how many matches were over by then."""

    @property
    def stage(self) -> int:
        return FINAL if self.charter.finalists else MAIN

    @property
    def summary(self) -> Summary:
        return Summary(
            id=self.settings.id,
            title=self.settings.title,
            kind=self.charter.kind,
            game=self.settings.game,
            format=self.settings.format,
            status=self.charter.status,
            entrant_count=len(self.charter.entrants),
            played=self.played,
            scheduled=self.schedule.scheduled,
            created_at=self.charter.created_at,
        )

    def amend(self, action: str, subject: str = "", reason: str = "") -> None:
        """Note a change to the charter or the schedule, which only a snapshot can save."""
        self.charter.audit.append(AuditEntry(self.floor.wall, action, subject, reason))
        self._amended = True

    def set_status(self, status: Status) -> None:
        previous, self.charter.status = self.charter.status, status
        if status == "paused":
            self.tables.pause()
        elif status == "running":
            self.awake = self.floor.now, self.played
            if previous == "paused":
                self.tables.resume()

    def plan(self) -> bool:
        """Ask the format for fixtures, and say whether it added any."""
        entrants, pairer = self.charter.active_entrants, self.rulebook.format
        if self.stage == FINAL:
            entrants = {name: entrants[name] for name in self.charter.finalists if name in entrants}
            pairer = ROUND_ROBIN
        field = Field(
            settings=self.settings,
            seats=self.rulebook.roles,
            entrants=entrants,
            fillers=self.charter.fillers,
            standings=self.scoreboard.standings(exact=False),
            played=self.played,
            entry_order=self.charter.finalists or list(self.charter.entrants),
        )
        try:
            return self.schedule.plan(self.stage, pairer.fixtures(field))
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {self.settings.id}: {error}") from None

    def finish(self, reason: str = "") -> None:
        for match in list(self.tables.live.values()):
            self.tables.stop(match, Stop("void", "the tournament was ended early"))
        self.schedule.cancel(lambda lineup: True)
        self.charter.status, self.charter.finished_at = "finished", self.floor.wall
        self.amend("finish", reason=reason)
        self.announce_end(self.charter.entrants)

    def announce_end(self, names: Iterable[str]) -> None:
        finished = Finished(self.settings.id, self.scoreboard.standings())
        for name in names:
            self.tables.mail[name].append(finished)

    def welcome_back(self, name: str) -> None:
        """Call just before the floor hears of the connection."""
        if name in self.charter.entrants and not self._anyone_here():
            self.awake = self.floor.now, self.played
        self.tables.resend(name)

    def tick(self) -> None:
        self.tables.tick()
        # Absentees forfeit only when nothing else is left to play, which gives them longest to return.
        if self.charter.status == "running" and not self.tables.live and not self.rulebook.format.endless:
            slots = (slot for name in self._long_gone() for slot in self.schedule.undealt(name))
            for slot in islice(slots, _WALKOVERS_PER_TICK):
                if not (match := self._deal(slot)):
                    break
                absent = tuple(seat for seat, name in match.seats.items() if not self.floor.is_here(name))
                self.tables.walk_over(match, absent)

    def advance(self) -> None:
        """Deal what can be dealt, and move on if the stage is over."""
        while self.charter.status == "running":
            has_room = len(self.tables.live) < self.settings.concurrency
            if has_room and (slot := self.schedule.next_playable(self.floor.free)):
                if match := self._deal(slot):
                    self.tables.open(match)
            elif self.played < self.schedule.scheduled or self.rulebook.format.endless:
                return
            else:
                self._end_stage()

    def flush(self) -> Effects | None:
        write = self._write() if self._amended or self.tables.journal else None
        return Effects(self.settings.id, write, self.take_mail()) if write or self.tables.mail else None

    def take_mail(self) -> dict[str, list[RefereeMessage]]:
        mail = dict(self.tables.mail)
        self.tables.mail.clear()
        return mail

    def _write(self) -> Write:
        snapshot = page = None
        if self._amended or self._journal_bytes > max(_JOURNAL_BYTES, 2 * self._snapshot_bytes):
            snapshot = _encode(self._snapshot())
            self._snapshot_bytes, self._journal_bytes = len(snapshot), 0
        else:
            page = _encode(self.tables.journal)
            self._journal_bytes += len(page)
        archived = self._archived
        self._amended, self._archived, self.tables.journal = False, [], []
        self._sequence += 1
        finished = self.charter.status == "finished"
        return Write(
            self.settings.id, self._sequence, _encode(self.summary), finished, snapshot, page, archived
        )

    def _snapshot(self) -> Snapshot:
        return Snapshot(
            self.charter,
            slots=list(self.schedule.slots.values()),
            cells=list(self.scoreboard.cells.values()),
            live=[match.log for match in self.tables.live.values()],
            timeline=self.timeline,
            played=self.played,
        )

    def _replay(self, live: dict[int, Match], journal: Iterable[JournalLine]) -> None:
        for number, entry in journal:
            if isinstance(entry, Deal):
                live[number] = Match(self.rulebook, number, entry)
                self.schedule.count_deal(entry.stage, entry.lineup)
            elif isinstance(entry, Play):
                live[number].replay_move(entry)
            else:
                live[number].stop(entry)
            if live[number].ending:
                self._count(live.pop(number))

    def _deal(self, slot: Slot) -> Match | None:
        try:
            scenario = self.rulebook.scenario(slot.stage, slot.lineup, slot.dealt)
            deal = Deal(
                slot.stage, slot.lineup, slot.dealt, Raw(_encode(scenario)), round(self.floor.wall, 3)
            )
            match = Match(self.rulebook, self.schedule.dealt, deal, scenario)
        except Exception as error:
            self._halt("the game could not deal a match", error)
            return None
        self.schedule.count_deal(slot.stage, slot.lineup)
        return match

    def _count(self, match: Match) -> None:
        self.played += 1
        self.scoreboard.add(match)
        self.scoreboard.sample(self.timeline, self.played)
        self.recent.append(match)

    def _archive(self, match: Match) -> None:
        self._count(match)
        lineup = lineup_column(match.deal.lineup)
        self._archived.append(
            Archived(match.number, self.played, lineup, str(match.ending), encode_log(match.log))
        )

    def _end_stage(self) -> None:
        if self._try_to_plan("pair again") or self.charter.status != "running":
            return
        if self.settings.finalists and self.stage == MAIN:
            by_role: dict[str, list[str]] = {}
            for row in self.scoreboard.standings():
                by_role.setdefault(row.role, []).append(row.name)
            self.charter.finalists = [
                name for best in by_role.values() for name in best[: self.settings.finalists]
            ]
            if self._try_to_plan("final"):
                self.awake = self.floor.now, self.played
                return
            self.charter.finalists = []
        self.finish()

    def _try_to_plan(self, action: str) -> bool:
        try:
            added = self.plan()
        except Refusal:
            # Disqualifications have left too few to pair.
            return False
        except Exception as error:
            self._halt("the format could not pair the entrants", error)
            return False
        if added:
            self.amend(action)
        return added

    def _halt(self, what: str, error: Exception) -> None:
        logger.error("%s is paused: %s", self.settings.id, what, exc_info=error)
        self.set_status("paused")
        self.amend("pause", reason=f"{what}: {type(error).__name__}")

    def _anyone_here(self) -> bool:
        return any(self.floor.is_here(name) for name in self.charter.entrants if not is_house(name))

    def _long_gone(self) -> list[str]:
        # When everyone is away at once, the fault is more likely the host's network than theirs.
        patience = self.settings.grace_seconds * (1 if self._anyone_here() else 10)
        return [
            name
            for name in self.schedule.players
            if (since := self.floor.bots[name].gone_since) is not None
            and name not in self.charter.prompted
            and self.floor.now - max(since, self.awake[0]) >= patience + _HOUSE_START_SECONDS * is_house(name)
        ]
