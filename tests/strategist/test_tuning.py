from random import Random

import pytest

from parley_bots.strategist import Belief, Board
from parley_bots.strategist.belief import fitted_styles
from parley_games.split import HAGGLE, SPLIT
from parley_sdk import accept, propose
from tests.support.split import view_to_move
from tuning import calibrate, fit, mixture
from tuning.evidence import Prober, gather
from tuning.measure import accept_half
from tuning.ring import spar
from tuning.sparring import CALIBRATION, HELD_OUT, TRAINING

FAMILIES = TRAINING | CALIBRATION | HELD_OUT


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_each_family_makes_deals_with_its_own_kind(family):
    bouts = list(spar(family(Random(0)), [family], HAGGLE.config, 12, "test"))
    assert sum(bout.state.deal is not None for bout in bouts) >= 8


def test_bots_meet_the_same_scenarios_for_a_seed():
    def scenarios(bot, seed):
        return [bout.state.scenario for bout in spar(bot, [TRAINING["timed"]], HAGGLE.config, 4, seed)]

    assert scenarios(accept_half, "x") == scenarios(Prober(), "x") != scenarios(accept_half, "y")


def test_the_fit_learns_a_threshold_from_play():
    def accept_seven(view, turn):
        return accept() if view.offer_worth >= 7 else propose(view.wanted)

    evidence = gather(list(spar(Prober(), [lambda rng: accept_seven], HAGGLE.config, 150, "test")))
    styles = mixture.fit(evidence, styles=1, steps=120, seed=0).styles
    board = Board(view_to_move(SPLIT.start(HAGGLE.config, SPLIT.deal(HAGGLE.config, Random(0)))), Random(0))
    position = Belief(board, styles).position
    chances = styles.chance_to_accept(position, 9, [0] * len(board.their_values))[:, 0]
    shares = position.share[:, 0]
    assert chances[shares > 0.75].mean() > 0.8
    assert chances[shares < 0.55].mean() < 0.1


@pytest.mark.parametrize("recipe", fit.RECIPES.values(), ids=fit.RECIPES)
def test_a_seed_repeats_the_fit_and_it_meets_no_contest_family(recipe, monkeypatch):
    for family in (CALIBRATION | HELD_OUT).values():
        monkeypatch.setattr(family, "merits", lambda *_: pytest.fail("the fit met a contest family"))

    def fitted(seed):
        return recipe._replace(matches=40, styles=2, steps=3).fit(seed).styles.encode()

    assert fitted(0) == fitted(0) != fitted(1)


def test_the_calibration_pairs_each_last_offer_with_its_answer():
    scores, chances, taken = calibrate.figures(fitted_styles(HAGGLE.config), matches=12, seed=0)
    assert 0 < len(chances) == len(taken) <= len(scores) == 12
    assert taken.count(False) == scores.count(0)


@pytest.mark.parametrize("recipe", fit.RECIPES.values(), ids=fit.RECIPES)
def test_the_stored_styles_have_the_recipes_number_and_general_share(recipe):
    prior = fitted_styles(recipe.rules).prior
    assert (len(prior), prior[-1]) == (recipe.styles + 1, fit.GENERAL_SHARE)
    assert prior.sum() == pytest.approx(1, abs=0.002)
