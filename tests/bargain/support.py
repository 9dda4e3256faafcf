from itertools import product

from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import BargainScenario


def scenario_of(reserve=(0, 0), discount=(1.0, 1.0), **issues):
    """Each issue maps its options to (points for A, points for B)."""
    return BargainScenario(
        issues={issue: tuple(options) for issue, options in issues.items()},
        points={
            seat: {
                issue: {name: pair[side] for name, pair in options.items()}
                for issue, options in issues.items()
            }
            for side, seat in enumerate("AB")
        },
        reserve=dict(zip("AB", reserve, strict=True)),
        discount=dict(zip("AB", discount, strict=True)),
    )


def flat(**settings):
    return scenario_of(
        rent={"low": (30, 0), "mid": (15, 15), "high": (0, 30)},
        pets={"yes": (16, 0), "no": (0, 4)},
        **settings,
    )


def start(scenario, **rules):
    return GAME.start(GAME.adopt(BARGAIN.configure(rules), scenario), scenario)


def view_to_move(state):
    return GAME.view(state, *GAME.to_move(state))


def after(state, *moves):
    for move in moves:
        assert GAME.outcome(state) is None
        view = view_to_move(state)
        GAME.check(view, move)
        state = GAME.step(state, {view.seat: move})
    return state


def every_deal(issues):
    return [dict(zip(issues, options, strict=True)) for options in product(*issues.values())]
