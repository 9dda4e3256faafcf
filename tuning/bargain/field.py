"""Whom the strategist meets in `bargain`."""

from collections.abc import Callable
from importlib import import_module
from random import Random
from typing import Any

import numpy as np

from parley_arena.entrants.negmas import adapted
from parley_bots import classic
from parley_bots.micro import Micro
from parley_bots.parts import hold_out_for
from parley_bots.strategist.bargain.record import Record, worths
from parley_protocol.bargain import BargainMove, BargainView, accept, propose, reject
from parley_sdk import Turn

Bot = Callable[[BargainView, Turn], BargainMove]
Family = Callable[[Random], Bot]

EARLY_WINNERS = ("AgentK", "HardHeaded", "CUHKAgent", "TheFawkes", "AgentM", "Atlas3")
"""Those of ANAC 2010 to 2015, which the tuning may meet."""
LATE_WINNERS = ("Caduceus", "PonPokoAgent", "AgreeableAgent2018", "AgentGG")
"""Those of 2016 to 2019, for measuring only."""

_DEALS_DRAWN = 3_000


class Drawer:
    """Proposes at random above a threshold, which falls to a floor of its own and may waver."""

    def __init__(self, rng: Random) -> None:
        self.floor = rng.uniform(0.5, 0.9)
        self.patience = rng.choice((1, 2, 5, 10, 30))
        self.wavering = rng.choice((0, 0, 0.08))
        self.gives_in = rng.random() < 0.25

    def __call__(self, view: BargainView, turn: Turn) -> BargainMove:
        fall = (1 - self.floor) * (view.round / view.rounds) ** self.patience
        least = max(view.reserve, view.max_worth * (1 - fall - self.wavering * turn.rng.random()))
        if view.offer and view.offer_worth >= (
            view.reserve if view.is_last_turn and self.gives_in else least
        ):
            return accept()
        if not view.can_be_answered:
            return reject()
        record, chance = Record(view), np.random.default_rng(turn.rng.getrandbits(64))
        deals = chance.integers(
            [len(options) for options in record.my_points], size=(_DEALS_DRAWN, len(view.issues))
        )
        passable = deals[worths(record.my_points, deals) >= least]
        return propose(record.deal(passable[0]) if len(passable) else view.wanted)


class Modeller:
    """Concedes on a schedule, in the way that its frequency model finds mildest."""

    def __init__(self, rng: Random) -> None:
        self.floor = rng.uniform(0.3, 0.8)
        self.patience = rng.choice((0.5, 1, 3, 8, 20))

    def __call__(self, view: BargainView, turn: Turn) -> BargainMove:
        return hold_out_for(view, 1 - (1 - self.floor) * (view.round / view.rounds) ** self.patience)


OWN: dict[str, Family] = {
    "drawer": Drawer,
    "modeller": Modeller,
    "micro": lambda rng: Micro().move,
    "tit-for-tat": lambda rng: lambda view, turn: classic.tit_for_tat(view),
}


def winner(name: str) -> Any:
    """Its class, in PyPI's `negmas-genius-agents`."""
    return getattr(import_module("negmas_genius_agents"), name)


def winner_family(name: str) -> Family:
    def member(rng: Random) -> Bot:
        agent = adapted(winner(name))()
        return lambda view, turn: agent.move(view)

    return member
