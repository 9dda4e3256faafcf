"""Compares planner settings with the current ones, on the same matches against the calibration families."""

import argparse
from functools import partial

from parley_bots.strategist.bot import split_move
from parley_bots.strategist.planner import Outlook
from parley_games.split import HAGGLE
from tuning.report import changed, print_gains
from tuning.ring import spar
from tuning.sparring import CALIBRATION


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.sweep", description=__doc__)
    parser.add_argument(
        "settings", nargs="+", type=changed(Outlook()), help="such as shortlist=1 or doubt=0.05"
    )
    parser.add_argument("--seats", choices=("A", "B", "AB"), default="AB")
    parser.add_argument("--matches", type=int, default=2_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def scores(outlook: Outlook) -> list[float]:
        families, seed = list(CALIBRATION.values()), f"sweep {options.seed}"
        bot = partial(split_move, outlook=outlook)
        bouts = spar(bot, families, HAGGLE.config, options.matches, seed, options.seats)
        return [bout.score for bout in bouts]

    print_gains(Outlook(), options.settings, scores)


if __name__ == "__main__":
    main()
