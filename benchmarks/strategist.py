"""The CPU time of the strategist's moves: `python -m benchmarks.strategist`."""

import time
from statistics import median, quantiles

from parley_bots.strategist import strategist
from parley_games.split import CHALLENGE, HAGGLE, ITEMS, OVERTIME
from parley_protocol.split import SplitRules
from parley_sdk import SplitMove, SplitView, Turn
from tuning.ring import spar
from tuning.sparring import TRAINING

CASES = {
    "`haggle`": HAGGLE.config,
    "`challenge`": CHALLENGE.config,
    "`overtime`": OVERTIME.config,
    "`items`": ITEMS.config,
    "`items` with 40 items": ITEMS.configure({"items": [f"item {number}" for number in range(40)]}),
}


def milliseconds_by_move(rules: SplitRules, matches: int = 60) -> list[float]:
    times = []

    def timed(view: SplitView, turn: Turn) -> SplitMove:
        started = time.process_time()
        move = strategist(view, turn)
        times.append((time.process_time() - started) * 1e3)
        return move

    list(spar(timed, list(TRAINING.values()), rules, matches, "benchmark"))
    return times


if __name__ == "__main__":
    print("| Rules | Median | 95th percentile | Slowest |\n|---|---|---|---|")
    for name, rules in CASES.items():
        times = milliseconds_by_move(rules)
        figures = median(times), quantiles(times, n=20)[-1], max(times)
        print(f"| {name} | {' | '.join(f'{figure:.1f} ms' for figure in figures)} |", flush=True)
