"""The referee's core under arbitrary orders of moves, duplicates, timeouts, rulings and restarts."""

from collections import Counter
from contextlib import suppress
from itertools import combinations
from random import Random
from statistics import fmean, stdev

import msgspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from parley_games.split import SPLIT
from parley_protocol.errors import Refusal
from parley_protocol.helpers.stats import Spread, margin
from parley_protocol.messages import Move, Result, Skip, Turn
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.entrants import Credentials
from parley_server.referee.matches.match import Match
from parley_server.referee.referee import Referee
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.storage.snapshots import Saved, StoredTournament, decode_log

ROOM = {"ada": 1, "bob": 2, "cy": 5}
PER_PAIR = 3
PLUGINS = Plugins()
names = st.sampled_from(list(ROOM))
picks = st.integers(0, 1_000)


class Event(RuleBasedStateMachine):
    """Stands in for the shell: it stores each write, and only then delivers the mail."""

    @initialize(game=st.sampled_from(["challenge", "overtime", "items"]), pace=st.sampled_from([0, 0, 1]))
    def start(self, game, pace):
        given = Settings(id="t", game=game, matches_per_pair=PER_PAIR, pace_seconds=pace, bank_seconds=3)
        self.saved = Saved(
            msgspec.json.encode(StoredTournament(new_state(given, "tournament", PLUGINS, "secret", 0))), []
        )
        self.now, self.archive, self.results, self.turns = 0, {}, {}, []
        self.unanswered, self.voided = [], set()
        self.boot()
        for name in ROOM:
            self.connect(name)
            self.tournament.join(name, None, Credentials())
        controls.start(self.tournament)
        self.commit()

    def boot(self):
        self.referee = Referee(PLUGINS)
        self.referee.set_time(self.now, 0)
        self.tournament = self.referee.load(self.saved)

    def send(self, name, turn, move):
        self.tournament.answer(name, [Move(turn.match, turn.turn, msgspec.Raw(msgspec.json.encode(move)))])

    @rule()
    def commit(self):
        for effects in self.referee.flush():
            if write := effects.write:
                journal = [] if write.snapshot else [*self.saved.journal, write.page]
                self.saved = Saved(write.snapshot or self.saved.snapshot, journal, write.sequence)
                for archived in write.archived:
                    assert archived.number not in self.archive
                    self.archive[archived.number] = decode_log(archived.log)
            for name, messages in effects.mail.items():
                for message in messages:
                    if isinstance(message, Turn):
                        message.view = msgspec.json.decode(message.view, type=SPLIT.view_type)
                        self.turns.append((name, message))
                        self.unanswered.append((name, message))
                    elif isinstance(message, Result):
                        assert self.results.setdefault(message.match, message.scores) == message.scores

    @rule(pick=picks, how=st.sampled_from(["legal"] * 5 + ["illegal", "skip"]), then_commit=st.booleans())
    def answer(self, pick, how, then_commit):
        if self.unanswered:
            name, turn = self.unanswered.pop(pick % len(self.unanswered))
            if how == "skip":
                self.tournament.answer(name, [Skip(turn.match, turn.turn)])
            else:
                self.send(
                    name, turn, SPLIT.sample(turn.view, Random(pick)) if how == "legal" else {"action": 1}
                )
        if then_commit:
            self.commit()

    @rule(pick=picks, sender=names)
    def repeat_or_forge(self, pick, sender):
        if self.turns:
            self.send(sender, self.turns[pick % len(self.turns)][1], {"action": "reject"})

    @rule(seconds=st.sampled_from([0.5, 4, 14, 40]))
    def wait(self, seconds):
        self.now += seconds
        self.referee.set_time(self.now, 0)
        self.referee.tick()

    @rule(name=names)
    def connect(self, name):
        self.referee.on_presence(Presence(name, "session", ROOM[name]))

    @rule(name=names)
    def disconnect(self, name):
        self.referee.on_presence(Presence(name, "session"))

    @rule()
    def pause_or_resume(self):
        if self.tournament.state.status == "running":
            controls.pause(self.tournament, "")
        elif self.tournament.state.status == "paused":
            controls.resume(self.tournament, "")

    @rule(returning=st.sets(names))
    def crash(self, returning):
        self.boot()
        for name in sorted(returning):
            self.connect(name)

    @rule(pick=picks, then_crash=st.booleans())
    def void(self, pick, then_crash):
        self.commit()
        number = pick % (self.tournament.schedule.dealt + 1)
        with suppress(Refusal):
            controls.void(self.tournament, number, self.archive.get(number), "")
            self.voided.add(number)
        self.commit()
        if then_crash:
            self.crash(set(ROOM))

    @rule(name=names)
    def disqualify_or_reinstate(self, name):
        if self.tournament.state.status == "finished":
            return
        if name in self.tournament.state.disqualified:
            controls.admit(self.tournament, name, None, "")
        else:
            controls.disqualify(self.tournament, name, "")

    @invariant()
    def the_standings_are_those_of_the_stored_matches(self):
        if not self.tournament.matches.journal:
            self.check_standings()

    @invariant()
    def nobody_has_more_matches_than_room(self):
        playing = Counter(
            name for match in self.tournament.matches.live.values() for name in match.deal.lineup
        )
        assert all(playing[name] == self.referee.presence.playing[name] <= ROOM[name] for name in ROOM)

    @invariant()
    def every_result_announced_is_stored(self):
        stored = {f"t.{number}": log.scores for number, log in self.archive.items()}
        assert self.results.items() <= stored.items()

    def teardown(self):
        if not hasattr(self, "tournament"):
            return
        if self.tournament.state.status == "paused":
            self.pause_or_resume()
        for _ in range(1_000):
            self.commit()
            if self.tournament.state.status == "finished":
                break
            self.wait(14)
        self.boot()
        assert self.tournament.state.status == "finished"
        self.check_archive()
        self.check_standings()

    def check_archive(self):
        logs = self.archive.values()
        assert sorted(self.archive) == list(range(len(logs)))
        assert len({(log.deal.lineup, log.deal.repeat) for log in logs}) == len(logs)
        due = [log for log in logs if not (log.stop and log.stop.cause == "disqualified")]
        met = Counter(frozenset(log.deal.lineup) for log in due)
        assert all(
            met[frozenset(pair)] == PER_PAIR
            for pair in combinations(self.tournament.state.active_entrants, 2)
        )
        matches = {f"t.{log.number}": Match.replay(self.tournament.rulebook, log) for log in logs}
        assert [(m.ending, m.scores) for m in matches.values()] == [(log.ending, log.scores) for log in logs]
        assert all(log.ending != "void" or log.number in self.voided for log in due)
        for name, turn in self.turns:
            match = matches[turn.match]
            assert match.seats[turn.seat] == name
            assert turn.view.values == match.scenario.values[turn.seat]
            assert turn.view.history == match.state.history[: turn.turn]

    def check_standings(self):
        for row in self.tournament.scoreboard.standings():
            by_lineup = {}
            for log in self.archive.values():
                lineup = log.deal.lineup
                if log.number not in self.voided and not set(lineup) & set(
                    self.tournament.state.disqualified
                ):
                    for name, score in zip(lineup, log.scores.values(), strict=True):
                        if name == row.name and score is not None:
                            by_lineup[lineup, log.number] = 1, score
            scores = [score for _, score in by_lineup.values()]
            assert row.matches == len(scores)
            if len(scores) > 1:
                is_ladder = self.tournament.rulebook.format.endless
                expected = margin(stdev(scores) ** 2, len(scores)) if is_ladder else Spread(by_lineup).margin
                assert row.plain_mean == pytest.approx(fmean(scores))
                assert row.high - row.mean == pytest.approx(expected, abs=1e-9)


TestEvent = Event.TestCase
TestEvent.settings = settings(max_examples=80, stateful_step_count=80)
