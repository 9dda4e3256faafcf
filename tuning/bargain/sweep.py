"""Compares settings with the current ones, on the same matches against early winners and our own bots."""

import argparse
import random
from collections.abc import Sequence
from functools import partial

import numpy as np

from parley_bots.strategist.bargain.bot import bargain_move
from parley_bots.strategist.bargain.opponents import Settings
from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import BargainRules
from parley_protocol.match import MatchState
from tuning.bargain.field import EARLY_WINNERS, OWN, Bot, Family, winner_family
from tuning.report import changed, print_gains
from tuning.ring import play_out

# Some scenarios have the many options of GeniusWeb's, which are kept for measuring.
_SHAPES: list[dict[str, float]] = [
    {},
    {},
    {"min_issues": 4, "min_options": 2, "max_issues": 5, "max_options": 12},
]


def scores(bot: Bot, families: Sequence[Family], matches: int, seed: int, discount: float = 1) -> list[float]:
    """Every bot meets the same opponents on the same scenarios for a seed, so their scores pair up."""
    results = []
    for number in range(matches):
        lap, family = divmod(number, len(families))
        seat, other = "AB" if lap % 2 else "BA"
        rules: BargainRules = BARGAIN.configure(_SHAPES[lap % len(_SHAPES)] | {"min_discount": discount})
        rng = random.Random(label := f"sweep {seed} {number}")
        # NegMAS agents draw from the shared generators.
        random.seed(label)
        np.random.seed(rng.getrandbits(32))
        match = MatchState(GAME, rules, GAME.deal(rules, rng))
        play_out(match, {seat: bot, other: families[family](rng)}, label)
        outcome = GAME.outcome(match.state)
        assert outcome is not None
        results.append(outcome.scores[seat])
    return results


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.bargain.sweep", description=__doc__)
    parser.add_argument("settings", nargs="*", type=changed(Settings()), help="such as floor=0.5,hope=0")
    parser.add_argument("--matches", type=int, default=600)
    parser.add_argument("--min-discount", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    families = [*map(winner_family, EARLY_WINNERS), *OWN.values()]

    def played(settings: Settings) -> list[float]:
        bot = partial(bargain_move, settings=settings)
        return scores(bot, families, options.matches, options.seed, options.min_discount)

    print_gains(Settings(), options.settings, played)


if __name__ == "__main__":
    main()
