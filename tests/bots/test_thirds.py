"""Each rule of `thirds`, on one worked example. Either seat's positive values add up to 18."""

from parley_bots.classic import thirds
from parley_games.split import CHALLENGE
from parley_protocol.split import propose, reject
from tests.support.split import after, scenario_of, start, view_to_move

FLAT = scenario_of(bed=(6, 6), desk=(5, 5), lamp=(4, 4), rug=(2, 2), mug=(1, 1), box=(0, 0), piano=(-3, -3))


def claim(items):
    return propose(dict.fromkeys(items.split(), 1))


def reply(*moves, rounds=4, scenario=FLAT):
    move = thirds(view_to_move(after(start(scenario, rounds=rounds), *moves)))
    return " ".join(item for item, count in move.keep.items() if count) if move.keep else move.action


def test_it_opens_by_claiming_everything_of_positive_value():
    assert reply() == reply(reject()) == "bed desk lamp rug mug"


def test_it_accepts_two_thirds_exactly_and_no_less():
    assert reply(claim("lamp rug piano")) == "accept"
    assert reply(claim("lamp rug mug piano")) != "accept"


def test_it_adds_their_most_valuable_items_to_what_it_was_left_and_stops_at_two_thirds():
    # Left 3; the bed makes 9 and the desk 14, so the lamp stays theirs.
    assert reply(claim("bed desk lamp piano")) == "bed desk rug mug box"


def test_what_it_was_left_includes_what_it_does_not_want():
    # Left 6 - 3; the desk makes 8 and the lamp 12.
    assert reply(claim("desk lamp rug mug box")) == "bed desk lamp piano"


def test_it_sheds_an_unwanted_item_only_when_two_thirds_is_otherwise_out_of_reach():
    assert reply(claim("bed"), scenario=scenario_of(bed=(6, 6), piano=(-3, -3))) == "bed"


def test_it_repeats_its_claim_when_rejected():
    assert reply(claim("bed desk lamp piano"), claim("bed desk mug"), reject()) == "bed desk mug"


def test_its_final_offer_takes_never_claimed_items_and_then_the_least_claimed():
    # Never claimed: mug, 1. Once: lamp and rug, 7. Twice: desk, 12. The bed was claimed three times.
    theirs = ["bed desk lamp", "bed desk", "bed rug piano"]
    moves = [move for items in theirs for move in (claim("bed desk lamp rug mug"), claim(items))]
    assert reply(*moves) == "desk lamp rug mug"


def test_its_final_offer_stops_at_two_thirds_even_among_never_claimed_items():
    assert reply(claim("bed"), reject(), rounds=2) == "bed desk lamp"


def test_it_accepts_two_thirds_rather_than_make_a_final_offer():
    assert reply(claim("bed"), claim("mug piano"), rounds=2) == "accept"


def test_on_its_last_decision_it_accepts_one_third_and_otherwise_takes_the_penalty():
    assert reply(claim("desk lamp rug mug piano"), rounds=1) == "accept"
    assert reply(claim("bed lamp rug mug piano"), rounds=1) == "reject"
    assert reply(claim("desk lamp rug mug piano"), rounds=2) != "accept"


def test_with_several_of_an_item_it_counts_claims_object_by_object():
    scenario = scenario_of(books=(10, 10, 4), hats=(15, 15, 4))
    state = after(
        start(scenario, CHALLENGE, rounds=2), propose(scenario.pool), propose({"books": 1, "hats": 3})
    )
    # Never claimed: a hat and three books, 45. Two more hats pass 66.
    assert thirds(view_to_move(state)).keep == {"books": 3, "hats": 3}


def test_decimal_values_reach_a_threshold_that_they_equal():
    scenario = scenario_of(pin=(0.1, 0.1), peg=(0.7, 0.7), nail=(0.4, 0.4))
    assert reply(claim("nail"), scenario=scenario) == "accept"
