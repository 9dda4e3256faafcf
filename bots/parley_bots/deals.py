"""Finding deals in `bargain` without listing them all."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

from parley_protocol.bargain import BargainView, Deal, Points, worth


def best_first(points: Points) -> Iterator[Deal]:
    """Every deal, in falling order of its worth. Each one is found only when it is asked for."""
    ranked = {
        issue: sorted(options, key=options.__getitem__, reverse=True) for issue, options in points.items()
    }
    sizes = [len(options) for options in ranked.values()]

    def deal_at(ranks: tuple[int, ...]) -> Deal:
        return {issue: options[rank] for (issue, options), rank in zip(ranked.items(), ranks, strict=True)}

    queue = [(0.0, (0,) * len(ranked), 0)]
    while queue:
        _, ranks, lowered = heappop(queue)
        yield deal_at(ranks)
        # Lowering only this issue and later ones reaches each deal by a single path.
        for index in range(lowered, len(ranks)):
            if ranks[index] + 1 < sizes[index]:
                lower = (*ranks[:index], ranks[index] + 1, *ranks[index + 1 :])
                heappush(queue, (-worth(points, deal_at(lower)), lower, index))


def mildest_deal(view: BargainView, least: float, theirs: Points) -> Deal:
    """From my best deal, give up points for as long as `least` is left.

    First goes what gains them most, by `theirs`, for each point of mine. Last goes what they have shown no
    wish for or against, such as a price between mine and theirs.
    """
    deal, mine = view.wanted, view.points
    spare = view.max_worth - least
    while True:
        changes = []
        for issue, held in deal.items():
            for option, points in mine[issue].items():
                cost, gain = mine[issue][held] - points, theirs[issue][option] - theirs[issue][held]
                if cost <= spare and (gain > 0 or (gain == 0 and cost > 0)):
                    changes.append((gain / cost if cost > 0 else inf, cost, issue, option))
        if not changes:
            return deal
        _, cost, issue, option = max(changes)
        deal[issue] = option
        spare -= cost
