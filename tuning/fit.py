"""Fits the strategist's styles to the training families, and writes styles.json."""

import argparse
from pathlib import Path

from parley_bots.strategist import styles
from parley_games.split import HAGGLE
from tuning import mixture
from tuning.evidence import Evidence, Prober, gather
from tuning.ring import spar
from tuning.sparring import TRAINING
from tuning.sparring.house import house_bot


def probe(matches: int, seed: int) -> Evidence:
    return gather(
        list(spar(Prober(), [*TRAINING.values(), house_bot], HAGGLE.config, matches, f"fit {seed}"))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--matches", type=int, default=30_000)
    parser.add_argument("--styles", type=int, default=20)
    parser.add_argument("--steps", type=int, default=2_000)
    parser.add_argument("--out", type=Path, default=Path(styles.__file__).with_suffix(".json"))
    options = parser.parse_args()
    fit = mixture.fit(probe(options.matches, options.seed), options.styles, options.steps, options.seed)
    options.out.write_bytes(fit.styles.encode())
    print(f"Wrote {options.out}. Log likelihood of a match that was set aside: {fit.log_likelihood:.3f}")


if __name__ == "__main__":
    main()
