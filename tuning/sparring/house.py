"""The classic house bots, as one more family."""

from collections.abc import Callable
from random import Random

from parley_bots import classic
from parley_sdk import SplitMove, SplitView
from tuning.ring import Bot


def ignoring_the_turn(bot: Callable[[SplitView], SplitMove]) -> Bot:
    return lambda view, turn: bot(view)


_PLAIN = (
    classic.thirds,
    classic.linear,
    classic.boulware,
    classic.conceder,
    classic.tit_for_tat,
    classic.hardliner,
)


def house_bot(rng: Random) -> Bot:
    return rng.choice([classic.random, *map(ignoring_the_turn, _PLAIN)])
