"""Shows how often the strategist's last offers as A are taken, beside how often it expects them to be.

It plays families that the styles are not fitted to, with each given share of belief for "none of these".
"""

import argparse
from statistics import fmean

from parley_bots.strategist import Belief, Board, Planner
from parley_bots.strategist.belief import Styles, fitted_styles
from parley_bots.strategist.bot import split_move
from parley_bots.strategist.planner import Outlook
from parley_games.split import HAGGLE
from parley_sdk import SplitMove, SplitView, Turn
from tuning.fit import GENERAL_SHARE, with_general_share
from tuning.report import interval, table_row
from tuning.ring import spar
from tuning.sparring import CALIBRATION


def figures(styles: Styles, matches: int, seed: int) -> tuple[list[float], list[float], list[bool]]:
    """The scores; and for each last offer, the chance that it was given and whether it was taken."""
    scores, chances, taken = [], [], list[bool]()

    def noting_chances(view: SplitView, turn: Turn) -> SplitMove:
        move = split_move(view, turn, Outlook(), styles)
        if view.is_last_turn and move.keep:
            chances.append(Planner(Belief(Board(view, turn.rng), styles)).best().chance)
        return move

    for bout in spar(noting_chances, list(CALIBRATION.values()), HAGGLE.config, matches, f"cal {seed}", "A"):
        scores.append(bout.score)
        if len(taken) < len(chances):
            taken.append(bout.state.deal is not None)
    return scores, chances, taken


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.calibrate", description=__doc__)
    parser.add_argument("shares", nargs="*", type=float, default=[0, GENERAL_SHARE, 1])
    parser.add_argument("--matches", type=int, default=2_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(table_row("Share", "Mean as A", "Expected to be taken", "Taken"), "|---" * 4 + "|", sep="\n")
    for share in options.shares:
        styles = with_general_share(fitted_styles(HAGGLE.config), share)
        scores, chances, taken = figures(styles, options.matches, options.seed)
        print(table_row(f"{share:g}", interval(scores), f"{fmean(chances):.1%}", f"{fmean(taken):.1%}"))


if __name__ == "__main__":
    main()
