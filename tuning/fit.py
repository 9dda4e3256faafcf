"""Fits the strategist's styles to the training families and the house bots, and stores them in the bot."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import parley_bots
from parley_games.split import HAGGLE, OVERTIME
from parley_protocol.split import SplitRules
from tuning import mixture
from tuning.evidence import Prober, gather
from tuning.ring import Family, spar
from tuning.sparring import TRAINING
from tuning.sparring.house import house_bot


class Recipe(NamedTuple):
    rules: SplitRules
    families: Sequence[Family]
    matches: int
    styles: int
    steps: int

    def fit(self, seed: int) -> mixture.Fit:
        bouts = list(spar(Prober(), self.families, self.rules, self.matches, f"fit {seed}"))
        return mixture.fit(gather(bouts), self.styles, self.steps, seed)


RECIPES = {
    "known_deadline": Recipe(HAGGLE.config, [*TRAINING.values(), house_bot], 30_000, 20, 2_000),
    # The training families were written for a known deadline, so the house bots count for more here.
    "secret_deadline": Recipe(OVERTIME.config, [*TRAINING.values(), *[house_bot] * 10], 5_000, 14, 1_000),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.fit", description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    fit = RECIPES[options.recipe].fit(options.seed)
    path = Path(parley_bots.__file__).parent / "strategist" / "fitted" / f"{options.recipe}.json"
    path.write_bytes(fit.styles.encode())
    print(f"Wrote {path}. Mean log likelihood of the matches set aside: {fit.log_likelihood:.3f}")


if __name__ == "__main__":
    main()
