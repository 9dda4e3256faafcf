from parley_bots import classic
from tuning.bargain import field, measure, sweep


def test_a_sweep_repeats_for_a_seed():
    def scores(seed):
        return sweep.scores(lambda view, turn: classic.linear(view), list(field.OWN.values()), 4, seed)

    assert scores(0) == scores(0) != scores(1)


def test_the_round_robin_tells_early_winners_from_late_ones():
    rows = [
        {"bot_A": "mine", "score_A": score, "bot_B": opponent, "score_B": 0, "ending": ending}
        for opponent, score, ending in [("AgentK", 0.8, "deal"), ("AgentGG", 0.2, "no_deal")] * 2
    ]
    _, _, first, *_ = measure.table(rows)
    assert first == "| `mine` | 0.500 ± 0.551 | 0.800 ± 0.000 | 0.200 ± 0.000 | 50% |"
