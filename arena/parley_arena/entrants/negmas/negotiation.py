"""One match as a NegMAS negotiator observes it: a state, a history and callbacks, made from its views."""

import inspect
import time
from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from negmas.outcomes import ExtendedOutcome
from negmas.sao import ResponseType, SAOMechanism, SAONegotiator, SAOResponse, SAOState

from parley_arena.entrants.negmas.outcomes import Outcome, outcomes_of
from parley_bots.parts import Move, View
from parley_protocol import limits
from parley_protocol.bargain import Action, BargainView
from parley_protocol.messages import Result

OPPONENT_UFUN = "opponent_ufun"

_fields_of_state = attrgetter(*SAOState.__match_args__)


class Negotiation:
    """The mechanism is never stepped. It only answers what the agent asks through its `nmi`.

    Moves of both seats are taken from the view's history, so the state follows what the referee played.
    """

    def __init__(self, agent: Any, view: View) -> None:
        self.agent, self._other = agent, _OtherSeat(name="opponent")
        self._view = view
        self._moves_seen = 0
        self._action: Action = "reject"
        self._proposed: Outcome | None = None
        self._data: dict[str, Any] | None = None
        outcomes = outcomes_of(view)
        utility = outcomes.utility()
        if theirs := outcomes.their_utility():
            agent.private_info[OPPONENT_UFUN] = theirs
        self._mechanism = SAOMechanism(outcome_space=utility.outcome_space, n_steps=view.rounds)
        seated = [(agent, utility), (self._other, None)]
        for negotiator, preferences in seated if view.seat == "A" else reversed(seated):
            if not self._mechanism.add(negotiator, preferences=preferences):
                raise ValueError(f"{type(agent).__name__} would not join a negotiation by alternating offers")
        self._state = state = self._mechanism.state
        self._began = time.perf_counter()
        self._destination = {"dest": self._other.id} if _takes_destination(type(agent).__call__) else {}
        state.running = state.started = True
        state.relative_time = self._mechanism.relative_time
        agent._on_negotiation_start(state=state)
        self._start_round()

    def move(self, view: View) -> Move:
        self._view, outcomes = view, outcomes_of(view)
        # In a game with no walking away, an agent that has left is asked nothing more.
        if self._action != "walk_away":
            for number in range(self._moves_seen, len(view.history)):
                entry = view.history[number]
                # After a rejection their earlier offer may still stand.
                is_standing = number == len(view.history) - 1 and view.offer is not None
                offer = outcomes.outcome_of(view.offer) if is_standing else outcomes.proposed_in(entry)
                self._record(entry.seat, offer, {"text": entry.message} if entry.message else None)
                if entry.seat == "B":
                    self._end_round()
                    self._start_round()
            self._moves_seen = len(view.history)
            self._read(self.agent(state=self._state, **self._destination))
        text = self._data and self._data.get("text")
        message = text[: limits.MESSAGE_LENGTH] if isinstance(text, str) else None
        move: Move = outcomes.move(self._action, self._proposed, message)
        return move

    def end(self, result: Result) -> None:
        """Tell the agent how the match ended. No view shows its last move, or the other seat's answer."""
        state, view = self._state, self._view
        if self._proposed:
            self._record(view.seat, self._proposed, self._data)
        has_walked_away = self._action == "walk_away" or (
            isinstance(view, BargainView) and not view.is_last_turn
        )
        if result.ending == "deal":
            state.agreement, state.n_acceptances = self._agreement(result.scores[view.seat] or 0), 2
        elif result.ending == "no_deal" and not has_walked_away:
            state.timedout = True
        else:
            state.broken = True
        state.running = False
        self._end_round()
        self.agent._on_negotiation_end(state=state)

    def _read(self, response: Any) -> None:
        if not isinstance(response, SAOResponse):
            raise TypeError(f"{type(self.agent).__name__} returned {response!r:.80}, and not an SAOResponse")
        kind, offer, self._data, self._proposed = response.response, response.outcome, response.data, None
        if isinstance(offer, ExtendedOutcome):
            offer, self._data = offer.outcome, offer.data
        if kind == ResponseType.ACCEPT_OFFER and self._state.current_offer is not None:
            self._action = "accept"
        elif kind == ResponseType.REJECT_OFFER and offer is not None:
            self._action, self._proposed = "propose", tuple(offer)
        elif kind == ResponseType.REJECT_OFFER:
            self._action = "reject" if self._data or not self.agent.capabilities["propose"] else "walk_away"
        else:
            self._action = "reject" if kind in (ResponseType.NO_RESPONSE, ResponseType.WAIT) else "walk_away"

    def _record(self, seat: str, offer: Outcome | None, data: dict[str, Any] | None) -> None:
        state, agent = self._state, self.agent
        mover = agent if seat == self._view.seat else self._other
        mover_id = mover.id
        if mover is not agent and state.current_offer is not None:
            agent.on_partner_response(
                state=state,
                partner_id=mover_id,
                outcome=state.current_offer,
                response=ResponseType.REJECT_OFFER,
            )
        state.n_acceptances = int(offer is not None)
        if mover is not agent and offer is not None:
            agent.on_partner_proposal(state=state, partner_id=mover_id, offer=offer)
        state.current_offer, state.current_data = offer, data
        state.current_proposer, state.last_negotiator = mover_id, mover.name
        state.new_offers.append((mover_id, offer))
        state.new_data.append((mover_id, data))
        state.new_offerer_agents = [None] * len(state.new_offers)

    def _start_round(self) -> None:
        self.agent.on_round_start(state=self._state)
        self._state.new_offers, self._state.new_data = [], []

    def _end_round(self) -> None:
        state = self._state
        self.agent.on_round_end(state=state)
        self._mechanism.history.append(SAOState(*_fields_of_state(state)))
        state.step += 1
        state.time, state.relative_time = time.perf_counter() - self._began, self._mechanism.relative_time

    def _agreement(self, score: float) -> Outcome:
        """What its last move settled, or its offer before if that move came too late. The score tells."""
        view, outcomes = self._view, outcomes_of(self._view)
        history: Sequence[Any] = view.history
        earlier = (outcomes.proposed_in(entry) for entry in reversed(history) if entry.seat == view.seat)
        offers = filter(None, (self._proposed, next(filter(None, earlier), None)))
        scores: list[tuple[Outcome, float]] = [(each, outcomes.score_if_accepted(each)) for each in offers]
        if self._action == "accept":
            offer: Any = view.offer
            scores.insert(0, (outcomes.outcome_of(offer), view.score(offer)))
        return min(scores, key=lambda each: abs(each[1] - score))[0]


class _OtherSeat(SAONegotiator):  # type: ignore[misc]
    """Gives the other seat an id and a name among the mechanism's negotiators."""

    def propose(self, state: Any, dest: str | None = None) -> None:
        """NegMAS wants this defined. It is never called."""


@cache
def _takes_destination(call: Callable[..., Any]) -> bool:
    """Agents written for an older NegMAS take the state alone."""
    parameters = inspect.signature(call).parameters.values()
    return any(each.name == "dest" or each.kind is each.VAR_KEYWORD for each in parameters)
