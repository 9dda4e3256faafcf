"""One tournament in play: dealing its matches, moving through its stages, and saving it."""

import logging
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from parley_protocol import Field
from parley_protocol.errors import Refusal
from parley_protocol.messages import Finished, RefereeMessage
from parley_protocol.names import is_house
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import AuditAction, AuditEntry, Status, Summary
from parley_server.referee.formats import ROUND_ROBIN
from parley_server.referee.live_matches import LiveMatches
from parley_server.referee.log import Deal, JournalLine, Play, Stop
from parley_server.referee.match import Match
from parley_server.referee.presence import BotPresence
from parley_server.referee.saving import Archived, Saved, StoredTournament, Write, encode_log, lineup_column
from parley_server.referee.schedule import Schedule, Slot
from parley_server.referee.scoreboard import FINAL, MAIN, Scoreboard
from parley_server.referee.state import Rulebook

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
    def __init__(self, saved: Saved, plugins: Plugins, presence: BotPresence) -> None:
        snapshot, journal = saved.decode()
        self.state = snapshot.state
        self.settings = self.state.settings
        self.rulebook = Rulebook(self.state, plugins)
        self.presence = presence
        self.schedule = Schedule(snapshot.slots, self.rulebook.format.endless, self.rulebook.rng("schedule"))
        self.scoreboard = Scoreboard(self.state, self.rulebook, snapshot.cells)
        self.matches = LiveMatches(self.state, self.rulebook, presence, self._archive)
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
            self.matches.reopen(match)
        self.awake = presence.now, self.played
        """When play last began or came back to life, and how many matches were over by then."""

    @property
    def stage(self) -> int:
        return FINAL if self.state.finalists else MAIN

    @property
    def summary(self) -> Summary:
        return Summary(
            id=self.settings.id,
            title=self.settings.title,
            kind=self.state.kind,
            game=self.settings.game,
            format=self.settings.format,
            status=self.state.status,
            entrant_count=len(self.state.entrants),
            played=self.played,
            scheduled=self.schedule.scheduled,
            created_at=self.state.created_at,
        )

    def amend(self, action: AuditAction, subject: str = "", reason: str = "") -> None:
        """Note a change to the state or the schedule, which only a snapshot can save."""
        self.state.audit.append(AuditEntry(self.presence.wall, action, subject, reason))
        self._amended = True

    def set_status(self, status: Status) -> None:
        previous, self.state.status = self.state.status, status
        if status == "paused":
            self.matches.pause()
        elif status == "running":
            self.awake = self.presence.now, self.played
            if previous == "paused":
                self.matches.resume()

    def plan(self) -> bool:
        """Ask the format for fixtures, and say whether it added any."""
        entrants, pairer = self.state.active_entrants, self.rulebook.format
        if self.stage == FINAL:
            entrants = {name: entrants[name] for name in self.state.finalists if name in entrants}
            pairer = ROUND_ROBIN
        field = Field(
            settings=self.settings,
            seats=self.rulebook.roles,
            entrants=entrants,
            fillers=self.state.fillers,
            standings=self.scoreboard.standings(exact=False),
            played=self.played,
            entry_order=self.state.finalists or list(self.state.entrants),
        )
        try:
            return self.schedule.plan(self.stage, pairer.fixtures(field))
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {self.settings.id}: {error}") from None

    def finish(self, reason: str = "") -> None:
        for match in list(self.matches.live.values()):
            self.matches.stop(match, Stop("void", "the tournament was ended early"))
        self.schedule.cancel(lambda lineup: True)
        self.state.status, self.state.finished_at = "finished", self.presence.wall
        self.amend("finish", reason=reason)
        self.announce_end(self.state.entrants)

    def announce_end(self, names: Iterable[str]) -> None:
        finished = Finished(self.settings.id, self.scoreboard.standings())
        for name in names:
            self.tell(name, finished)

    def restart_clocks(self) -> None:
        """Send each owed turn again with its whole time, since its move may have been lost."""
        self.matches.abandon()
        for match in list(self.matches.live.values()):
            self.matches.reopen(match)
        self.awake = self.presence.now, self.played

    def close_entry(self) -> None:
        self.settings = self.state.settings = replace(self.settings, closed=True)

    def tell(self, name: str, message: RefereeMessage) -> None:
        self.matches.mail[name].append(message)

    def welcome_back(self, name: str) -> None:
        """Call just before `presence` hears of the connection."""
        if name in self.state.entrants and not self._anyone_here():
            self.awake = self.presence.now, self.played
        self.matches.resend(name)

    def tick(self) -> None:
        self.matches.tick()
        # Absentees forfeit only when nothing else is left to play, which gives them longest to return.
        if self.state.status == "running" and not self.matches.live and not self.rulebook.format.endless:
            slots = (slot for name in self._long_gone() for slot in self.schedule.undealt(name))
            for slot in islice(slots, _WALKOVERS_PER_TICK):
                if not (match := self._deal(slot)):
                    break
                absent = tuple(seat for seat, name in match.seats.items() if not self.presence.is_here(name))
                self.matches.walk_over(match, absent)

    def advance(self) -> None:
        """Deal what can be dealt, and move on if the stage is over."""
        while self.state.status == "running":
            has_room = len(self.matches.live) < self.settings.concurrency
            if has_room and (slot := self.schedule.next_playable(self.presence.free)):
                if match := self._deal(slot):
                    self.matches.open(match)
            elif self.played < self.schedule.scheduled or self.rulebook.format.endless:
                return
            else:
                self._end_stage()

    def flush(self) -> Effects | None:
        write = self._write() if self._amended or self.matches.journal else None
        return Effects(self.settings.id, write, self.take_mail()) if write or self.matches.mail else None

    def take_mail(self) -> dict[str, list[RefereeMessage]]:
        mail = dict(self.matches.mail)
        self.matches.mail.clear()
        return mail

    def _write(self) -> Write:
        snapshot = page = None
        if self._amended or self._journal_bytes > max(_JOURNAL_BYTES, 2 * self._snapshot_bytes):
            snapshot = _encode(self._snapshot())
            self._snapshot_bytes, self._journal_bytes = len(snapshot), 0
        else:
            page = _encode(self.matches.journal)
            self._journal_bytes += len(page)
        archived = self._archived
        self._amended, self._archived, self.matches.journal = False, [], []
        self._sequence += 1
        finished = self.state.status == "finished"
        return Write(
            self.settings.id, self._sequence, _encode(self.summary), finished, snapshot, page, archived
        )

    def _snapshot(self) -> StoredTournament:
        return StoredTournament(
            self.state,
            slots=list(self.schedule.slots.values()),
            cells=list(self.scoreboard.cells.values()),
            live=[match.log for match in self.matches.live.values()],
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
                slot.stage, slot.lineup, slot.dealt, Raw(_encode(scenario)), round(self.presence.wall, 3)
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
        if self._try_to_plan("pair again") or self.state.status != "running":
            return
        if self.settings.finalists and self.stage == MAIN:
            self.state.finalists = self.scoreboard.qualifiers()
            if self._try_to_plan("final"):
                self.awake = self.presence.now, self.played
                return
            self.state.finalists = []
        self.finish()

    def _try_to_plan(self, action: AuditAction) -> bool:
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
        return any(self.presence.is_here(name) for name in self.state.entrants if not is_house(name))

    def _long_gone(self) -> list[str]:
        # When everyone is away at once, the fault is more likely the host's network than theirs.
        patience = self.settings.grace_seconds * (1 if self._anyone_here() else 10)
        return [
            name
            for name in self.schedule.players
            if (since := self.presence.bots[name].gone_since) is not None
            and not self.state.is_hosted(name)
            and self.presence.now - max(since, self.awake[0])
            >= patience + _HOUSE_START_SECONDS * is_house(name)
        ]
