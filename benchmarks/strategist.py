"""The CPU time of the strategist's moves: `python -m benchmarks.strategist`."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median, quantiles
from typing import Any

from parley_bots.strategist import strategist
from parley_games.bargain import BARGAIN, GAME
from parley_games.split import CHALLENGE, HAGGLE, ITEMS, OVERTIME
from parley_protocol.match import MatchState
from parley_protocol.split import SplitRules
from parley_sdk import Turn
from tuning.bargain.field import Drawer
from tuning.ring import play_out, spar
from tuning.sparring import TRAINING

Bot = Callable[[Any, Turn], Any]


def split(rules: SplitRules, bot: Bot) -> None:
    list(spar(bot, list(TRAINING.values()), rules, 60, "benchmark"))


def bargain(issues: int, options: int, rounds: int, bot: Bot) -> None:
    sizes = {"min_issues": issues, "max_issues": issues, "min_options": options, "max_options": options}
    rules = BARGAIN.configure(sizes | {"rounds": rounds})
    for seed in range(max(1, 200 // rounds)):
        match = MatchState(GAME, rules, GAME.deal(rules, Random(seed)))
        play_out(match, {"A": bot, "B": Drawer(Random(seed))}, "benchmark")


CASES = {
    "`haggle`": partial(split, HAGGLE.config),
    "`challenge`": partial(split, CHALLENGE.config),
    "`overtime`": partial(split, OVERTIME.config),
    "`items`": partial(split, ITEMS.config),
    "`items` with 40 items": partial(split, ITEMS.configure({"items": [f"item {n}" for n in range(40)]})),
    "`bargain`, 625 deals": partial(bargain, 4, 5, 40),
    "`bargain`, 390,625 deals": partial(bargain, 8, 5, 40),
    "`bargain`, 390,625 deals, 1,000 rounds": partial(bargain, 8, 5, 1_000),
}


def milliseconds_by_move(play: Callable[[Bot], None]) -> list[float]:
    times = []

    def timed(view: Any, turn: Turn) -> Any:
        started = time.process_time()
        move = strategist(view, turn)
        times.append((time.process_time() - started) * 1e3)
        return move

    play(timed)
    return times


if __name__ == "__main__":
    print("| Rules | Median | 95th percentile | Slowest |\n|---|---|---|---|")
    for name, play in CASES.items():
        times = milliseconds_by_move(play)
        figures = median(times), quantiles(times, n=20)[-1], max(times)
        print(f"| {name} | {' | '.join(f'{figure:.1f} ms' for figure in figures)} |", flush=True)
