"""The CPU time of a round of `bargain`, in a short match and a long one: `python -m benchmarks.bargain`."""

import time
from collections.abc import Callable
from random import Random
from typing import Any

from parley_arena.entrants.python_bots import load_bot
from parley_bots.classic import boulware, tit_for_tat
from parley_bots.micro import Micro
from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import BargainMove, BargainView, propose, reject
from parley_protocol.match import MatchState
from parley_sdk import Turn

LENGTHS = (1_000, 10_000)
Mover = Callable[[BargainView], Any]


def silent(view: BargainView) -> BargainMove:
    return reject()


def stubborn(view: BargainView) -> BargainMove:
    points = view.points
    return propose({issue: max(points[issue], key=points[issue].__getitem__) for issue in view.issues})


def micro() -> Mover:
    bot, turn = Micro(), Turn("benchmark", 0, GAME.name, "A", 0)
    return lambda view: bot.move(view, turn)


def aspiration() -> Mover:
    bot: Any = load_bot("negmas.sao:AspirationNegotiator", {})
    move: Mover = bot().move
    return move


def microseconds_a_round(bot: Mover, opponent: Mover, rounds: int) -> tuple[float, float, float]:
    """For the bot, the rules and the analysis. Building the views is left out."""
    rules = BARGAIN.configure({"rounds": rounds, "min_issues": 6, "max_reserve": 0})
    match = MatchState(GAME, rules, GAME.deal(rules, Random(2)))
    thinking = judging = 0.0
    for seat, view in match.turns():
        started = time.process_time()
        move = bot(view) if seat == "A" else opponent(view)
        chosen = time.process_time()
        GAME.check(view, move)
        match.apply(seat, move)
        judging += time.process_time() - chosen
        thinking += chosen - started if seat == "A" else 0
    started = time.process_time()
    GAME.analyse(match.state)
    analysing = time.process_time() - started
    scale = 1e6 / view.round
    return thinking * scale, judging * scale, analysing * scale


def main() -> None:
    bots: dict[str, Callable[[], Mover]] = {
        "boulware": lambda: boulware,
        "tit-for-tat": lambda: tit_for_tat,
        "micro": micro,
        "AspirationNegotiator": aspiration,
    }
    print("| Bot | Against | Rounds | µs a round: bot | rules | analysis |\n|---|---|---|---|---|---|")
    for name, make in bots.items():
        for opponent in (stubborn, silent):
            for rounds in LENGTHS:
                figures = " | ".join(f"{each:.0f}" for each in microseconds_a_round(make(), opponent, rounds))
                print(f"| {name} | {opponent.__name__} | {rounds:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
