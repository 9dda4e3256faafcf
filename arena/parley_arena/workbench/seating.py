"""Who sits where in a strategy's games."""

from collections.abc import Iterable, Mapping

from parley_arena.entrants.specs import AnyEntrant
from parley_protocol import Field, Fixture, Format
from parley_protocol.errors import Refusal

# A scenario derives from the seed and the players' names, so every run plays under the same two.
USER, OPPONENT = "user", "opponent"


class EachSeatInTurn(Format):
    summary = "One entrant takes each seat of its role in turn; the other, and then house bots, fill the rest"

    def fixtures(self, field: Field) -> Iterable[Fixture]:
        fillers = {**field.fillers, field.entrants[OPPONENT]: OPPONENT}
        seats = seats_for(field.entrants[USER], field.seats)
        each, extra = divmod(field.settings.matches_per_pair, len(seats))
        for place, taken in enumerate(seats):
            lineup = tuple(USER if seat == taken else fillers[role] for seat, role in field.seats.items())
            yield Fixture(lineup, each + (place < extra))


def seats_for(role: str, roles: Mapping[str, str]) -> list[str]:
    return [seat for seat, its_role in roles.items() if its_role == role]


def role_of(entrant: AnyEntrant, house: Mapping[str, str], usual: str) -> str:
    """The one that it declares, or else the one that it fills as a house bot."""
    filled = (role for role, bot in house.items() if bot == entrant.name)
    return entrant.traits.role or next(filled, usual)


def opposing_role(role: str, roles: Mapping[str, str]) -> str:
    """The same role if it has another seat, or else the first other one."""
    others = [other for other in roles.values() if other != role]
    return role if len(seats_for(role, roles)) > 1 or not others else others[0]


def check_seating(
    subject: AnyEntrant, opponent: AnyEntrant, roles: Mapping[str, str], house: Iterable[str]
) -> None:
    """Both have their roles set by now. `house` lists the roles that a house bot can fill."""
    mine, theirs, left = subject.traits.role, opponent.traits.role, list(roles.values())
    for entrant, role in ((subject, mine), (opponent, theirs)):
        if role not in left:
            raise Refusal("bad_setting", f"there is no seat left for {entrant.name}, whose role is {role}")
        left.remove(role)
    if empty := [role for role in left if role != theirs and role not in house]:
        raise Refusal("bad_setting", f"this game has no house bot to fill the role {empty[0]}")
