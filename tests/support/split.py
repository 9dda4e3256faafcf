"""Matches of `split` without a server, for testing rules and bots."""

from parley_games.split import CHALLENGE, HAGGLE, ITEMS, OVERTIME, SPLIT
from parley_games.split.drawing import SplitScenario
from parley_protocol.match import MatchState
from parley_sdk import SplitMove, Turn

RULE_SETS = {"challenge": CHALLENGE, "overtime": OVERTIME, "haggle": HAGGLE, "items": ITEMS}


def scenario_of(**items):
    """Each item is (value for A, value for B), or (value for A, value for B, count)."""
    return SplitScenario(
        pool={item: (*row, 1)[2] for item, row in items.items()},
        values={seat: {item: row[column] for item, row in items.items()} for column, seat in enumerate("AB")},
    )


def start(scenario, rule_set=ITEMS, **rules):
    return SPLIT.start(SPLIT.adopt(rule_set.configure(rules), scenario), scenario)


def view_to_move(state):
    return SPLIT.view(state, *SPLIT.to_move(state))


def after(state, *moves):
    for move in moves:
        assert SPLIT.outcome(state) is None
        view = view_to_move(state)
        SPLIT.check(view, move)
        state = SPLIT.step(state, {view.seat: move})
    return state


def turn_with(seed, game="split"):
    return Turn("m", 0, game, "A", deadline=0, seed=str(seed).encode())


def play_out(state, bot_a, bot_b, seed=0):
    def choose(view, seat):
        bot = bot_a if seat == "A" else bot_b
        return bot(*(view, turn_with((seed, len(view.history))))[: bot.__code__.co_argcount])

    match = MatchState(SPLIT, state.rules, state.scenario)
    for entry in state.history:
        match.apply(entry.seat, SplitMove(entry.action, entry.keep, entry.message))
    return match.play_out(choose).state
