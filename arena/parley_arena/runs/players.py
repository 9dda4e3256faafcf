"""The entrants of a local run, as its referee reaches them."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.luck import seed_of_repeat
from parley_arena.entrants.models import ModelOptions
from parley_protocol import IllegalMove
from parley_protocol.messages import Answer, Error, RefereeMessage, Result, Skip, Turn
from parley_protocol.names import HOUSE_PREFIX, clean_name
from parley_sdk.turns import TurnTaker
from parley_server.referee.rulebook import Rulebook

# With no socket to cross, a short view costs less to decode than to rebuild.
_TURNS_BEST_SENT_WHOLE = 10


class Players:
    """It hands each its mail, and gathers their answers."""

    def __init__(
        self, entrants: Iterable[Entrant], rulebook: Rulebook, seed: int | None, raise_errors: bool
    ) -> None:
        self.entrants = {clean_name(each.name): each for each in entrants}
        self.takers: dict[str, TurnTaker] = {}
        """Of those that have been seated."""
        self.repeats: dict[str, int] = {}
        """Of each match on a fixed scenario. The referee fills it in."""
        self.answers: defaultdict[str, list[Answer]] = defaultdict(list)
        self.failure: Exception | None = None
        """What has stopped play."""
        self.news = asyncio.Event()
        self._is_long = (rulebook.game.most_turns(rulebook.config) or 0) > _TURNS_BEST_SENT_WHOLE
        self._seed = seed
        self._raise_errors = raise_errors

    def seat(self, name: str) -> Entrant:
        """A house bot that fills a seat is loaded here."""
        if name not in self.entrants:
            self.entrants[name] = load_entrant(name.removeprefix(HOUSE_PREFIX), ModelOptions())
        taker = self.takers[name] = self.entrants[name].turn_taker(self._raise_errors)
        taker.attach(partial(self._answer, name), self._fail)
        return self.entrants[name]

    def wants_changes(self, name: str) -> bool:
        return self._is_long and self.takers[name].takes_changes

    def deliver(self, name: str, messages: Sequence[RefereeMessage]) -> None:
        if not (taker := self.takers.get(name)):
            return
        seed = self.entrants[name].seed(self._seed)
        for message in messages:
            if self.failure:
                return
            if isinstance(message, Turn):
                taker.start(message, seed_of_repeat(seed, self.repeats.get(message.match, 0)))
            elif isinstance(message, Result):
                taker.end(message)
            elif isinstance(message, Error) and message.code == "illegal_move":
                self._refused(name, message)

    def close(self) -> None:
        for taker in self.takers.values():
            taker.close()

    def _refused(self, name: str, error: Error) -> None:
        assert error.match is not None and error.turn is not None
        if self._raise_errors:
            self._fail(IllegalMove(f"{name}, turn {error.turn} of {error.match}: {error.message}"))
        else:
            self.takers[name].refused(error.match, error.turn, error.message)

    def _answer(self, name: str, answer: Answer) -> None:
        if self._raise_errors and isinstance(answer, Skip):
            self._fail(TypeError(f"{name}, turn {answer.turn} of {answer.match}: {answer.note}"))
        self.answers[name].append(answer)
        self.news.set()

    def _fail(self, error: Exception) -> None:
        self.failure = self.failure or error
        self.news.set()
