"""A NegMAS negotiator as a bot."""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import cache, partial
from typing import Any

from parley_arena.entrants.negmas.negotiation import OPPONENT_UFUN, Negotiation
from parley_bots.parts import Move, View
from parley_protocol.messages import Result


class NeedsRuleOpenPoints(Exception):
    """An agent failed after it found no `opponent_ufun`. The record shows this name as the cause."""


def bot_class(negotiator: Any) -> type:
    """Each match gets a new instance of a class, or a copy of an object."""
    is_class = inspect.isclass(negotiator)
    kind: Any = negotiator if is_class else type(negotiator)

    def construct(self: _NegotiatorBot, **arguments: Any) -> None:
        _NegotiatorBot.__init__(
            self, partial(kind, **arguments) if is_class else partial(deepcopy, negotiator)
        )

    signature = inspect.signature(kind) if is_class else inspect.Signature()
    members = {"__init__": construct, "__signature__": signature, "__doc__": kind.__doc__}
    return type(kind.__name__, (_NegotiatorBot,), members)


class _NegotiatorBot:
    def __init__(self, make_negotiator: Callable[[], Any]) -> None:
        self._make_negotiator = make_negotiator
        # The first is made at once, so that bad settings show when the bot is loaded.
        self._unused = [make_negotiator()]
        self._negotiation: Negotiation | None = None

    def move(self, view: View) -> Move:
        # Taken out, since after a timeout the next turn may start while this one is still thinking.
        negotiation, self._negotiation = self._negotiation, None
        agent = negotiation.agent if negotiation else self._new_agent()
        info = agent.private_info
        try:
            negotiation = negotiation or Negotiation(agent, view)
            move = negotiation.move(view)
        except Exception as error:
            if info.was_missed and OPPONENT_UFUN not in info:
                raise NeedsRuleOpenPoints(_how_to_open_points(info.owner)) from error
            raise
        self._negotiation = negotiation
        return move

    def _new_agent(self) -> Any:
        agent = self._unused.pop() if self._unused else self._make_negotiator()
        agent._private_info = _PrivateInfo(agent.private_info)
        agent.private_info.owner = type(self).__name__
        return agent

    def _parley_result(self, result: Result) -> None:
        try:
            if self._negotiation:
                self._negotiation.end(result)
        except Exception as error:
            # The match is over, so there is no turn to lose.
            print(
                f"{type(self).__name__}.on_negotiation_end failed in {result.match}: {error}", file=sys.stderr
            )


class _PrivateInfo(dict[str, Any]):
    """An agent's `private_info`, which notices when it is asked for an `opponent_ufun` that it lacks."""

    owner = ""
    was_missed = False

    def get(self, key: str, default: Any = None) -> Any:
        self._note(key)
        return super().get(key, default)

    def __missing__(self, key: str) -> None:
        self._note(key)
        raise KeyError(key)

    def _note(self, key: str) -> None:
        if key == OPPONENT_UFUN and key not in self:
            self.was_missed = True
            # An agent that does without it may play badly and never fail.
            _print_once(_how_to_open_points(self.owner))


def _how_to_open_points(name: str) -> str:
    return f"{name} reads opponent_ufun, which is None unless it plays bargain with the rule open_points"


@cache
def _print_once(text: str) -> None:
    print(text, file=sys.stderr)
