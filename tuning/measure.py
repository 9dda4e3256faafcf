"""Scores the strategist and some simple bots against the sparring families on `haggle`."""

import argparse
from random import Random
from statistics import fmean

from parley_bots.classic import thirds
from parley_bots.strategist import strategist
from parley_games.split import HAGGLE
from parley_sdk import SplitMove, SplitView, Turn, accept, propose
from tuning.report import interval, table_row
from tuning.ring import Bot, Bout, spar
from tuning.sparring import CALIBRATION, HELD_OUT, TRAINING
from tuning.sparring.house import ignoring_the_turn


def accept_half(view: SplitView, turn: Turn) -> SplitMove:
    return accept() if view.offer and 2 * view.offer_worth >= view.max_worth else propose(view.wanted)


def any_training_bot(view: SplitView, turn: Turn) -> SplitMove:
    rng = Random(f"{turn.match} entrant")
    return rng.choice(list(TRAINING.values()))(rng)(view, turn)


BOTS: dict[str, Bot] = {
    "Accept half": accept_half,
    "`thirds`": ignoring_the_turn(thirds),
    "A training bot at random": any_training_bot,
    "The Bayesian sketch": TRAINING["sketch"](Random(0)),
    "`strategist`": strategist,
}


def _row(name: str, bouts: list[Bout]) -> str:
    seats = [f"{fmean(bout.score for bout in bouts if bout.seat == seat):.3f}" for seat in "AB"]
    deals = f"{fmean(bout.state.deal is not None for bout in bouts):.1%}"
    return table_row(name, interval([bout.score for bout in bouts]), *seats, deals)


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.measure", description=__doc__)
    parser.add_argument("--matches", type=int, default=2_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for title, families in ("Training", TRAINING), ("Calibration", CALIBRATION), ("Held out", HELD_OUT):
        print(f"\n| {title} | Mean | As A | As B | Deals |\n|---|---|---|---|---|")
        for name, bot in BOTS.items():
            seed = f"measure {options.seed}"
            bouts = spar(bot, list(families.values()), HAGGLE.config, options.matches, seed)
            print(_row(name, list(bouts)), flush=True)


if __name__ == "__main__":
    main()
