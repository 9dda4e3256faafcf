"""Seats a negotiator in a NegMAS mechanism of its own, and relays the other seat's moves into it.

The mechanism keeps the state, the history and the callbacks that an agent expects, and knows no utility
function but the agent's.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from negmas.sao import ResponseType, SAOMechanism, SAONegotiator, SAOResponse

from parley_arena.entrants.negmas.outcomes import Outcome, outcomes_of
from parley_bots.parts import Move, View
from parley_protocol import limits
from parley_protocol.bargain import Action, BargainView
from parley_protocol.messages import Result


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
        self._relay: _Relay | None = None

    def move(self, view: View) -> Move:
        # Taken out, since after a timeout the next turn may start while this one is still thinking.
        relay, self._relay = self._relay, None
        if relay is None or not relay.is_in_step(view):
            relay = _Relay(self._unused.pop() if self._unused else self._make_negotiator(), view)
        action, outcome, message = relay.answer(view)
        self._relay = relay
        move: Move = outcomes_of(view).move(action, outcome, message)
        return move

    def _parley_result(self, result: Result) -> None:
        if self._relay and (error := self._relay.end(result)):
            # The match is over, so there is no turn to lose.
            print(
                f"{type(self).__name__}.on_negotiation_end failed in {result.match}: {error}", file=sys.stderr
            )


class _Relay:
    """One mechanism. Made in mid-match, as after a lost turn, it first goes through the moves so far."""

    def __init__(self, agent: Any, view: View) -> None:
        self._view, self._outcomes = view, outcomes_of(view)
        self._agent, self._other = agent, _OtherSeat(name="opponent")
        self._turns_played = 0
        self._proposed: Outcome | None = None
        self._has_left = False
        utility = self._outcomes.utility()
        self._mechanism = _Mechanism(outcome_space=utility.outcome_space, n_steps=view.rounds)
        seated = [(agent, utility), (self._other, None)]
        for negotiator, preferences in seated if view.seat == "A" else reversed(seated):
            if not self._mechanism.add(negotiator, preferences=preferences):
                raise ValueError(f"{type(agent).__name__} would not join a negotiation by alternating offers")
        _hide_waiting_from(agent)

    def is_in_step(self, view: View) -> bool:
        """The referee played what the agent last chose, and the other seat has moved once since."""
        return (
            len(view.history) == self._turns_played + 1
            and self._outcomes.proposed_in(view.history[-2]) == self._proposed
            and self._mechanism.agreement is None
        )

    def answer(self, view: View) -> tuple[Action, Outcome | None, str | None]:
        self._view = view
        if not self._has_left:
            for turn in range(self._turns_played, len(view.history)):
                self._replay(view, turn)
            self._mechanism.step()
        self._turns_played, self._proposed = len(view.history) + 1, None
        state = self._mechanism.state
        if state.has_error:
            raise RuntimeError(state.error_details)
        if state.agreement is not None:
            return "accept", None, None
        if state.broken or state.timedout:
            self._has_left = True
            return "walk_away", None, None
        if state.current_proposer != self._agent.id:
            return "reject", None, None
        text = (state.current_data or {}).get("text")
        self._proposed = state.current_offer and tuple(state.current_offer)
        message = text[: limits.MESSAGE_LENGTH] if isinstance(text, str) else None
        return "propose" if self._proposed else "reject", self._proposed, message

    def end(self, result: Result) -> str | None:
        """Tell the agent how the other seat or the referee ended the match. Gives any error of its own."""
        state, view = self._mechanism.state, self._view
        if not state.running:
            return None
        if result.ending == "deal":
            state.agreement = self._accepted(result.scores[view.seat] or 0)
        elif result.ending == "no_deal" and not (isinstance(view, BargainView) and not view.is_last_turn):
            state.timedout = True
        else:
            state.broken = True
        state.running = state.waiting = False
        self._mechanism.on_negotiation_end()
        return (state.error_details or "an exception") if state.has_error else None

    def _accepted(self, score: float) -> Outcome:
        """The agent's last offer, or the one before if that came too late: only the score tells which."""
        view, outcomes = self._view, outcomes_of(self._view)
        history: Sequence[Any] = view.history
        earlier = (outcomes.proposed_in(entry) for entry in reversed(history) if entry.seat == view.seat)
        offers: list[Outcome] = list(filter(None, (self._proposed, next(filter(None, earlier), None))))
        return min(offers, key=lambda offer: abs(outcomes.score_if_accepted(offer) - score))

    def _replay(self, view: View, turn: int) -> None:
        """A step of the mechanism is a round: A's move and then B's, or a wait for it."""
        entry = view.history[turn]
        outcome = self._outcomes.proposed_in(entry)
        if turn == len(view.history) - 1 and view.offer is not None:
            # Also after a rejection, which leaves their earlier offer standing.
            outcome = self._outcomes.outcome_of(view.offer)
        # Without data, NegMAS takes a move that offers nothing as the end of the negotiation.
        response = SAOResponse(ResponseType.REJECT_OFFER, outcome, {"text": entry.message})
        if entry.seat == view.seat:
            self._mechanism.step({self._agent.id: response})
            return
        self._other.response = response
        if entry.seat == "B":
            self._mechanism.step()


class _Mechanism(SAOMechanism):  # type: ignore[misc]
    """NegMAS takes a `TypeError` from a round for an older signature, and skips the agent's move."""

    _mistake: TypeError | None = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if self._mistake:
            raise self._mistake
        try:
            return super().__call__(*arguments, **named)
        except TypeError as error:
            self._mistake = error
            raise


class _OtherSeat(SAONegotiator):  # type: ignore[misc]
    """Makes the move that it has been given, and otherwise keeps the mechanism waiting."""

    response: Any = None

    def __call__(self, state: Any, dest: str | None = None) -> Any:
        response, self.response = self.response, None
        return response or SAOResponse(ResponseType.WAIT, None)

    def propose(self, state: Any, dest: str | None = None) -> None:
        """NegMAS wants this defined, but only calls the negotiator itself."""


def _hide_waiting_from(agent: Any) -> None:
    """The waits are the relay's doing, and would not happen in NegMAS."""
    notify = agent.on_partner_response

    def on_partner_response(*, response: Any, **details: Any) -> None:
        if response != ResponseType.WAIT:
            notify(response=response, **details)

    agent.on_partner_response = on_partner_response
