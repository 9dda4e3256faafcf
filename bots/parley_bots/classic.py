"""The classic heuristic bots."""

from parley_sdk import SplitMove, SplitView, Turn, accept, propose, reject


def _claim(view: SplitView, start: dict[str, int], order: list[str], target: float) -> dict[str, int]:
    keep = {item: min(start.get(item, 0), count) for item, count in view.wanted.items()}
    for item in order:
        while keep[item] < view.wanted[item] and view.worth(keep) < target:
            keep[item] += 1
    return keep


def _by_value(view: SplitView) -> list[str]:
    return sorted(view.pool, key=lambda item: -view.values[item])


def linear(view: SplitView) -> SplitMove:
    target = view.max_worth * (1 - 0.5 * (view.round - 1) / max(view.rounds - 1, 1))
    if view.offer and (view.offer_worth >= target or not view.can_be_answered):
        return accept()
    return propose(_claim(view, {}, _by_value(view), target)) if view.can_be_answered else reject()


def thirds(view: SplitView) -> SplitMove:
    target = view.max_worth * 2 / 3
    if not view.can_be_answered:
        return accept() if view.offer and view.offer_worth >= target / 2 else reject()
    if view.offer is None:
        return propose(view.wanted)
    if view.offer_worth >= target:
        return accept()
    return propose(_claim(view, view.offer, _by_value(view), target))


def random(view: SplitView, turn: Turn) -> SplitMove:
    if view.offer and (view.is_last_turn or turn.rng.random() < 0.2):
        return accept()
    if not view.can_be_answered:
        return reject()
    order = turn.rng.sample(list(view.pool), len(view.pool))
    return propose(view.my_claims[-1] if view.my_claims else _claim(view, {}, order, view.max_worth * 2 / 3))
