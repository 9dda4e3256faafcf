from collections import Counter
from itertools import product
from random import Random

from parley_games.bargain.cases import TERMS, draw_job_offer

CASES = [draw_job_offer(Random(seed)) for seed in range(300)]


def kind(case, term):
    a, b = (list(case.points[seat][term].values()) for seat in "AB")
    if a.index(max(a)) == b.index(max(b)):
        return "shared"
    return "opposed" if len({sum(pair) for pair in zip(a, b, strict=True)}) == 1 else "tradable"


def test_every_draw_has_all_three_kinds_of_term_and_a_deal_worth_making():
    for case in CASES:
        assert Counter(kind(case, term) for term in TERMS) == {"opposed": 2, "tradable": 3, "shared": 1}
        assert [sum(max(each.values()) for each in case.points[seat].values()) for seat in "AB"] == [100, 100]
        assert any(
            all(
                sum(case.points[seat][t][o] for t, o in zip(TERMS, deal, strict=True)) > case.reserve[seat]
                for seat in "AB"
            )
            for deal in product(*case.issues.values())
        )


def test_no_term_is_always_of_one_kind_and_no_two_draws_are_alike():
    assert all(len({kind(case, term) for case in CASES}) > 1 for term in TERMS)
    assert len({str(case.points) for case in CASES}) == len(CASES)


def test_a_brief_gives_the_reasons_for_its_own_points_from_most_to_least():
    for case, (side, seat) in product(CASES, enumerate("AB")):
        points, brief = case.points[seat], case.briefs[seat]
        reasons = [
            (term.less if points[name][term.options[0]] else term.more)[side]
            for name, term in sorted(TERMS.items(), key=lambda item: -max(points[item[0]].values()))
        ]
        assert all(reasons) and " ".join(reasons) in brief and f"{case.reserve[seat]:g} points" in brief
