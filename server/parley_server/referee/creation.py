"""Who has a place in a new tournament, practice or mediation, before it is first stored."""

from collections.abc import Mapping

from parley_protocol.errors import Refusal
from parley_protocol.messages import Practice
from parley_protocol.names import house_name
from parley_server.referee.state import TournamentState


def seat_house_bot(state: TournamentState, bot: str, role: str) -> None:
    state.entrants[house_name(bot)] = role


def seat_fillers(state: TournamentState, replacements: Mapping[str, str]) -> None:
    """Enter the house bot that fills each role: the rule set's, unless `replacements` names another."""
    state.fillers |= replacements
    state.entrants = {bot: role for role, bot in state.fillers.items()}


def seat_guest(
    state: TournamentState, seats: Mapping[str, str], name: str, wish: Practice, opponent_role: str | None
) -> None:
    """Enter a guest among house bots. `seats` gives each seat's role."""
    roles = list(seats.values())
    if wish.seat is not None and wish.seat not in seats:
        raise Refusal("not_found", f"{wish.game} has no seat {wish.seat!r}")
    if wish.role is not None and wish.role not in roles:
        raise Refusal("not_found", f"{wish.game} has no role {wish.role!r}")
    if wish.against is not None:
        state.fillers[opponent_role or roles[0]] = house_name(wish.against)
    for role in roles:
        state.entrants[state.fillers.setdefault(role, house_name("random"))] = role
    state.guest_seat = wish.seat
    state.entrants[name] = seats[wish.seat] if wish.seat else wish.role or roles[0]
