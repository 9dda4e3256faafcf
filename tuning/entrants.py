"""Sparring families as bots for `parley run`, such as `tuning.entrants:guesser`."""

from parley_sdk import SplitMove, SplitView, Turn
from tuning.ring import Bot
from tuning.sparring import HELD_OUT, TRAINING


def _entrant(family: str) -> type:
    class Entrant:
        """The SDK makes one for each match, so each match meets another member of the family."""

        member: Bot | None = None

        def move(self, view: SplitView, turn: Turn) -> SplitMove:
            self.member = self.member or (TRAINING | HELD_OUT)[family](turn.rng)
            return self.member(view, turn)

    return Entrant


statistician = _entrant("statistician")
guesser = _entrant("guesser")
returner = _entrant("returner")
peeler = _entrant("peeler")
sampler = _entrant("sampler")
matcher = _entrant("matcher")

# Training families, under the names that commands already use.
eliminator = _entrant("eliminator")
bluffer = _entrant("bluffer")
midpoint = _entrant("midpoint")
inductive = _entrant("inductive")
trader = _entrant("trader")
