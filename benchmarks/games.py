"""The CPU time of the classic bots and of the match analysis: `python -m benchmarks.games`."""

import time
from collections.abc import Callable
from random import Random

from parley_bots.classic import boulware, conceder, hardliner, linear, random, thirds, tit_for_tat
from parley_games.split import CHALLENGE, ITEMS, SPLIT
from parley_games.split.drawing import SplitScenario
from parley_protocol.match import MatchState
from parley_protocol.split import SplitRules, SplitView
from parley_sdk import Turn

FORTY = [f"item {number}" for number in range(40)]
FORTY_ITEMS = ITEMS.configure({"items": FORTY})


def views_of_self_play(bot: Callable[..., object], rules: SplitRules, matches: int = 300) -> list[SplitView]:
    views = []
    for seed in range(matches):
        match = MatchState(SPLIT, rules, SPLIT.deal(rules, Random(seed)))
        for seat, view in match.turns():
            views.append(view)
            turn = Turn("benchmark", 0, SPLIT.name, seat, 0, seed=str(len(views)).encode())
            match.apply(seat, bot(view, turn) if bot is random else bot(view))
    return views


def microseconds_a_move(bot: Callable[..., object], rules: SplitRules) -> float:
    views = views_of_self_play(bot, rules)
    calls = [
        (view, Turn("benchmark", 0, SPLIT.name, view.seat, 0)) if bot is random else (view,) for view in views
    ]
    started = time.process_time()
    for arguments in calls:
        bot(*arguments)
    return (time.process_time() - started) / len(calls) * 1e6


def milliseconds_an_analysis(scenarios: list[SplitScenario]) -> float:
    started = time.process_time()
    for scenario in scenarios:
        SPLIT.analyse(SPLIT.start(FORTY_ITEMS, scenario))
    return (time.process_time() - started) / len(scenarios) * 1e3


def main() -> None:
    print("| Bot | µs a move, challenge | µs a move, 40 items |\n|---|---|---|")
    for bot in (thirds, random, linear, boulware, conceder, tit_for_tat, hardliner):
        usual, large = (microseconds_a_move(bot, rules) for rules in (CHALLENGE.config, FORTY_ITEMS))
        print(f"| {bot.__name__} | {usual:.0f} | {large:.0f} |")
    drawn = [SPLIT.deal(FORTY_ITEMS, Random(seed)) for seed in range(50)]
    rng = Random(0)
    shared = {item: rng.random() for item in FORTY}
    all_optimal = SplitScenario(dict.fromkeys(FORTY, 1), {"A": shared, "B": shared})
    print(f"\nAnalysis of 40 drawn items: {milliseconds_an_analysis(drawn):.1f} ms")
    print(f"Analysis of 40 items, every division optimal: {milliseconds_an_analysis([all_optimal]):.0f} ms")


if __name__ == "__main__":
    main()
