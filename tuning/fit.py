"""Fits the strategist's styles to the training families and the house bots, and stores them in the bot."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import parley_bots
from parley_bots.strategist.belief import Styles
from parley_games.split import HAGGLE, OVERTIME
from parley_protocol.split import SplitRules
from tuning import mixture
from tuning.evidence import Prober, gather
from tuning.ring import Family, spar
from tuning.sparring import TRAINING
from tuning.sparring.house import house_bot

GENERAL_SHARE = 0.4
"""`python -m tuning.calibrate` compares others."""


class Recipe(NamedTuple):
    rules: SplitRules
    families: Sequence[Family]
    matches: int
    styles: int
    steps: int

    def fit(self, seed: int) -> mixture.Fit:
        bouts = list(spar(Prober(), self.families, self.rules, self.matches, f"fit {seed}"))
        evidence = gather(bouts)
        special = mixture.fit(evidence, self.styles, self.steps, seed)
        general = mixture.fit(evidence, 1, self.steps // 2, seed).styles
        styles = Styles(
            np.append(special.styles.prior, 0),
            np.dstack([special.styles.proposing, general.proposing]),
            np.dstack([special.styles.accepting, general.accepting]),
        )
        return replace(special, styles=with_general_share(styles, GENERAL_SHARE))


def with_general_share(styles: Styles, share: float) -> Styles:
    """The last style is fitted to all the families at once, and so stands for "none of these"."""
    special = styles.prior[:-1]
    return replace(styles, prior=np.append(special / special.sum() * (1 - share), share))


RECIPES = {
    "known_deadline": Recipe(HAGGLE.config, [*TRAINING.values(), house_bot], 30_000, 24, 2_000),
    # The training families were written for a known deadline, so the house bots count for more here.
    "secret_deadline": Recipe(OVERTIME.config, [*TRAINING.values(), *[house_bot] * 17], 5_000, 14, 1_000),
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
