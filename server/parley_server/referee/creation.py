"""The state of a new tournament, practice or mediation, before it is first stored."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.messages import Practice
from parley_protocol.names import house_name, is_tournament_id
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import AuditEntry, Kind, Settings, seconds_at
from parley_server.referee.rulebook import Rulebook, typed_scenarios
from parley_server.referee.state import Case, TournamentState, hash_secret


def new_state(settings: Settings, kind: Kind, plugins: Plugins, secret: str, wall: float) -> TournamentState:
    """A new tournament's state. Whatever can't be played is refused here, not in mid-event."""
    if not is_tournament_id(settings.id):
        raise Refusal("bad_message", "an id is 1 to 64 letters, digits, - or _, and starts with neither sign")
    if settings.seed is not None:
        secret = hash_secret(f"seed {settings.seed}")
    rule_set = plugins.games.load(settings.game)
    config = rule_set.configure(settings.rules)
    if settings.scenario is None:
        settings = replace(settings, scenario=msgspec.to_builtins(rule_set.game.own_scenario(config)))
    if settings.scenario is not None:
        config = _adopted(rule_set.game, config, settings.scenario)
    state = TournamentState(
        settings=replace(settings, rules=msgspec.to_builtins(config)),
        kind=kind,
        secret=secret,
        created_at=wall,
        fillers={role: house_name(bot) for role, bot in rule_set.house.items()},
        audit=[AuditEntry(wall, "create")],
    )
    rulebook = Rulebook(state, plugins)
    try:
        rulebook.game.start(rulebook.config, rulebook.scenario(0, (), 0))
    except ValueError as error:
        raise Refusal("bad_message", f"rules: {error}") from None
    if settings.finalists == 1:
        raise Refusal("bad_message", "a final needs two or more finalists")
    if settings.entry_code and settings.people:
        raise Refusal("bad_message", "people join by a link, with no entry code; use a roster instead")
    check_closing(settings.closes_at, rulebook, wall)
    _check_rounds(settings, rulebook)
    for bot in settings.house:
        plugins.bots.require(bot)
        role = next((role for role, filler in rule_set.house.items() if filler == bot), None)
        state = with_house_bot(state, bot, role or rulebook.roles[rulebook.seats[0]])
    is_case = settings.scenario is None and rule_set.game.is_case(config)
    return replace(
        state, cases=[Case(0, state.settings.rules)] if is_case and rulebook.format.in_rounds else []
    )


def new_case(lesson: TournamentState, plugins: Plugins, game: str | None, scenario: Any) -> Case:
    """A case for a later round. It is refused wherever a new lesson of it would be."""
    first = lesson.settings
    settings = replace(first, game=game or first.game, rules={} if game else first.rules, scenario=scenario)
    fresh = new_state(settings, lesson.kind, plugins, lesson.secret, lesson.created_at)
    old, new = Rulebook(lesson, plugins), Rulebook(fresh, plugins)
    if (old.game.name, old.roles) != (new.game.name, new.roles):
        raise Refusal("bad_message", f"a new case must be of {old.game.name}, with the same seats")
    return Case(0, fresh.settings.rules, fresh.settings.scenario)


def check_closing(closes_at: str | None, rulebook: Rulebook, wall: float) -> None:
    if closes_at is None:
        return
    if not rulebook.format.endless:
        raise Refusal("bad_message", "closes_at is for a ladder; other formats end when all is played")
    try:
        has_passed = seconds_at(closes_at) <= wall
    except ValueError:
        needs = "a date, a time and an offset from UTC, such as 2031-06-30T18:00+02:00"
        raise Refusal("bad_message", f"closes_at needs {needs}") from None
    if has_passed:
        raise Refusal("bad_message", f"closes_at: {closes_at} has passed")


def _adopted(game: AnyGame, config: Any, setting: Any) -> Any:
    """A tournament has one config, so it must fit every scenario of a set."""
    try:
        first, *others = [game.adopt(config, scenario) for scenario in typed_scenarios(game, setting)]
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal("bad_message", f"scenario: {error}") from None
    if any(other != first for other in others):
        raise Refusal("bad_message", "scenario: these need different rules, so they can't be played as a set")
    return first


def _check_rounds(settings: Settings, rulebook: Rulebook) -> None:
    if not rulebook.format.in_rounds:
        for name in ("hold_open", "round_minutes"):
            if getattr(settings, name):
                raise Refusal("bad_message", f"{name} needs a format that plays in rounds, such as pairs")
    elif settings.finalists:
        raise Refusal("bad_message", f"{settings.format} plays in rounds, so it has no final")
    elif (count := len(rulebook.fixed_scenarios)) > 1:
        raise Refusal("bad_message", f"scenario: {settings.format} plays one scenario, and these are {count}")
    elif len(rulebook.seats) != 2:
        raise Refusal("bad_message", f"{settings.format} needs a game with two seats")


def with_house_bot(state: TournamentState, bot: str, role: str) -> TournamentState:
    return replace(state, entrants={**state.entrants, house_name(bot): role})


def with_fillers(state: TournamentState, replacements: Mapping[str, str]) -> TournamentState:
    """Enters the house bot that fills each role: the rule set's, unless `replacements` names another."""
    fillers = {**state.fillers, **replacements}
    return replace(state, fillers=fillers, entrants={bot: role for role, bot in fillers.items()})


def with_guest(
    state: TournamentState, seats: Mapping[str, str], name: str, wish: Practice, opponent_role: str | None
) -> TournamentState:
    """Enters a guest among house bots. `seats` gives each seat's role."""
    roles = list(seats.values())
    if wish.seat is not None and wish.seat not in seats:
        raise Refusal("not_found", f"{wish.game} has no seat {wish.seat!r}")
    if wish.role is not None and wish.role not in roles:
        raise Refusal("not_found", f"{wish.game} has no role {wish.role!r}")
    fillers = {role: state.fillers.get(role, house_name("random")) for role in roles}
    if wish.against is not None:
        fillers[opponent_role or roles[0]] = house_name(wish.against)
    entrants = {bot: role for role, bot in fillers.items()}
    entrants[name] = seats[wish.seat] if wish.seat else wish.role or roles[0]
    return replace(state, fillers=fillers, entrants=entrants, guest_seat=wish.seat)
