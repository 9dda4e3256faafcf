"""All the tournaments that one process owns, and the bots that they share."""

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_protocol.plugins import Plugins
from parley_server.referee.scheduling.presence import BotPresence, Presence
from parley_server.referee.storage.snapshots import Saved
from parley_server.referee.tournament import Effects, HasTime, Tournament, always

_ABANDONED_PRACTICE_SECONDS = 30


class Referee:
    def __init__(self, plugins: Plugins) -> None:
        self.presence = BotPresence()
        self.tournaments: dict[str, Tournament] = {}
        self._plugins = plugins
        self._practice_sessions: dict[str, str] = {}
        self._rounds_of_dealing = 0

    def set_time(self, now: float, wall: float) -> None:
        self.presence.now, self.presence.wall = now, wall

    def load(self, saved: Saved) -> Tournament:
        return self.take_up(self.read(saved))

    def read(self, saved: Saved) -> Tournament:
        """The slow half of `load`. It changes nothing here, so a thread may do it."""
        tournament = Tournament(saved, self._plugins, self.presence)
        # The scoreboard keeps them, and a format whose corrections fail does so here.
        tournament.scoreboard.standings()
        return tournament

    def take_up(self, tournament: Tournament) -> Tournament:
        tournament.take_up()
        self.tournaments[tournament.settings.id] = tournament
        return tournament

    def unload(self, identifier: str) -> None:
        self.tournaments.pop(identifier).matches.abandon()
        self._practice_sessions.pop(identifier, None)

    def on_presence(self, bot: Presence) -> None:
        """The end of a connection that was replaced changes nothing."""
        current = self.presence.connected.get(bot.name)
        if bot.max_matches or (current and current.session == bot.session):
            for tournament in self.tournaments.values():
                tournament.before_presence_changes(bot)
            self.presence.update(bot)

    def tick(self, has_time: HasTime = always) -> None:
        for tournament in self.tournaments.values():
            tournament.tick(has_time)
        for practice in self._practices():
            patience = max(_ABANDONED_PRACTICE_SECONDS, practice.settings.move_seconds)
            away = [practice.availability.seconds_away(name, practice.awake[0]) for name in _guests(practice)]
            if away and all(seconds is not None and seconds >= patience for seconds in away):
                practice.finish("abandoned")

    def flush(self, has_time: HasTime = always) -> list[Effects]:
        """Deal, then hand over all that must be stored and said since the last flush."""
        tournaments = list(self.tournaments.values())
        freed, self.presence.freed = self.presence.freed, {}
        # A bot hears that a match is over before another tournament gives it the next.
        earlier = [
            Effects(tournament.settings.id, None, tournament.matches.take_mail())
            for tournament in tournaments
            if freed and tournament.matches.mail and len(tournaments) > 1
        ]
        self._rounds_of_dealing += 1
        # Tournaments take turns at first pick, so that a long one can't starve the others of a bot.
        first = self._rounds_of_dealing % (len(tournaments) or 1)
        in_turn = tournaments[first:] + tournaments[:first]
        # Practice gets only the room that they leave.
        for tournament in sorted(in_turn, key=lambda each: each.state.kind != "tournament"):
            tournament.schedule.wake(list(map(tournament.availability.name_on, freed)))
            tournament.advance(has_time)
        return earlier + [effects for tournament in tournaments if (effects := tournament.flush())]

    def reserve_practice(self, identifier: str, name: str, session: str) -> None:
        """Check the limits. Practice left over from the bot's earlier connections ends here."""
        for practice in self._practices():
            if (
                name in practice.state.entrants
                and self._practice_sessions.get(practice.settings.id) != session
            ):
                practice.finish("abandoned")
        practices = self._practices()
        if sum(name in practice.state.entrants for practice in practices) >= limits.PRACTICES_PER_BOT:
            raise Refusal(
                "rate_limited", f"you have {limits.PRACTICES_PER_BOT} practices running; finish one"
            )
        if len(practices) >= limits.PRACTICES:
            raise Refusal("rate_limited", f"this server has {limits.PRACTICES} practices running; try later")
        self._practice_sessions[identifier] = session

    def missing_house_bots(self) -> set[str]:
        return {
            name
            for tournament in self.tournaments.values()
            if tournament.state.status != "finished"
            for name in (
                *tournament.state.entrants,
                *tournament.schedule.players,
                *(name for match in tournament.matches.live.values() for name in match.deal.lineup),
            )
            if is_house(name) and name not in self.presence.connected
        }

    def _practices(self) -> list[Tournament]:
        return [
            tournament
            for tournament in self.tournaments.values()
            if tournament.state.kind == "practice" and tournament.state.status != "finished"
        ]


def _guests(tournament: Tournament) -> list[str]:
    return [name for name in tournament.state.entrants if not is_house(name)]
