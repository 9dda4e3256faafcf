"""A move in `bargain`: open firmly, then plan offers, and say why."""

from dataclasses import dataclass

import numpy as np

from parley_bots.bargaining import hold_out_for, leave
from parley_bots.parts import is_offered
from parley_bots.strategist.bargain.opening import is_opening, opening_offer
from parley_bots.strategist.bargain.planner import plan
from parley_bots.strategist.bargain.record import Record
from parley_bots.strategist.bargain.settings import Settings
from parley_protocol.bargain import BargainMove, BargainView, accept, propose, walk_away
from parley_sdk import Turn

_NEARLY_ALL = 0.98
_ROUNDING = 1e-5
"""Plans are made in single precision."""


@dataclass(frozen=True)
class Bargainer:
    settings: Settings

    def __call__(self, view: BargainView, turn: Turn) -> BargainMove:
        move, turn.note = self._decide(view, np.random.default_rng(turn.rng.getrandbits(64)))
        return move

    def _decide(self, view: BargainView, chance: np.random.Generator) -> tuple[BargainMove, str]:
        if view.max_worth < view.reserve:
            return leave(view), "No deal is as good as my reserve."
        if not view.can_be_answered:
            return hold_out_for(view, 0), "This is the last turn."
        if is_opening(view, self.settings):
            return self._open(view)
        record = Record(view)
        best = plan(record, self.settings, chance)
        prospect = f"going on is worth about {best.worth:.4g}"
        rounding = _ROUNDING * max(abs(view.max_worth), abs(view.min_worth))
        if (
            view.offer
            and view.offer_worth >= view.reserve
            and view.score(view.offer) >= best.worth - rounding
        ):
            return accept(), f"I accept {view.score(view.offer):.4g}, since {prospect}."
        if view.score(None) > best.worth + rounding:
            return walk_away(), f"I leave with {view.score(None):.4g}, since {prospect}."
        return propose(best.deal), (
            f"I ask for {view.score(best.deal):.4g}, which leaves them about {best.share:.0%}"
            f" and has a {best.chance:.0%} chance; {prospect}."
        )

    def _open(self, view: BargainView) -> tuple[BargainMove, str]:
        if is_offered(view, _NEARLY_ALL):
            return accept(), f"I accept {view.score(view.offer):.4g}, since waiting can hardly better it."
        return propose(opening_offer(view, self.settings)), "Waiting costs me nothing, so I hold firm."
