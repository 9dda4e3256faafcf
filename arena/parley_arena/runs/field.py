"""The entrants of one game of a plan: loading them, and giving each its role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.loader import Loader
from parley_arena.entrants.models import BASELINE, MODEL_MOVE_SECONDS
from parley_arena.entrants.specs import Spec
from parley_arena.runs.plan import Plan, PlannedGame
from parley_bots.llm import ModelSettings
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import COMPARISON, ONE_MATCH

_ANY_GAME_OPPONENT = "random"


@dataclass(frozen=True)
class Field:
    settings: Settings
    rulebook: Rulebook
    entrants: list[Entrant]
    loader: Loader
    house: Mapping[str, str]
    """The house bot for an empty seat, by role."""


def load_field(plan: Plan, game: PlannedGame, rulebook: Rulebook, loader: Loader) -> Field:
    """No process is started yet, so a comparison's usual opponent may still be missing."""
    entrants: list[Entrant] = []
    for name, given in plan.entrants:
        spec = Spec.parse(given) if isinstance(given, str) else None
        if spec and spec.is_handed_in and not name and game.settings.format not in (COMPARISON, ONE_MATCH):
            entrants += loader.load_class(spec, is_alone=len(plan.entrants) == 1)
        else:
            entrants.append(loader.load(given, name))
    settings = game.settings
    if plan.against is not None:
        settings = msgspec.structs.replace(settings, challengers=[each.name for each in entrants])
        entrants += _opponents(plan, entrants, rulebook, loader)
    if any(each.origin.model for each in entrants) and not game.has_own_clock:
        settings = msgspec.structs.replace(settings, move_seconds=MODEL_MOVE_SECONDS)
    return Field(settings, rulebook, entrants, loader, Plugins().games.load(settings.game).house)


def with_roles(field: Field) -> Field:
    """Call once the entrants have started and declared their roles. A comparison gets its opponent."""
    roles, challengers = field.rulebook.roles, field.settings.challengers
    first_role = roles[field.rulebook.seats[0]]
    if field.settings.format != COMPARISON:
        return replace(field, entrants=[_in_role(each, field, first_role) for each in field.entrants])
    subjects = [_in_role(each, field, first_role) for each in field.entrants if each.name in challengers]
    role, *other_roles = dict.fromkeys(str(each.traits.role) for each in subjects)
    if other_roles:
        named = " and ".join(sorted([role, *other_roles]))
        raise Refusal("bad_setting", f"the roles {named} are scored apart; compare one")
    left = list(roles.values())
    _take_seat(subjects[0], left)
    opposing = role if role in left or not left else left[0]
    opponents = [_in_role(each, field, opposing) for each in field.entrants if each.name not in challengers]
    # A house bot reads no messages, so it can't tell models apart by what they say.
    meet_each_other = role in left and len(_models_of(subjects)) > 1
    if not (opponents or meet_each_other):
        usual = field.loader.load_here(field.house.get(opposing) or _ANY_GAME_OPPONENT)
        opponents = [_as(usual, opposing)]
    for opponent in opponents or subjects:
        rest = list(left)
        _take_seat(opponent, rest)
        if empty := [each for each in rest if each != opponent.traits.role and not field.house.get(each)]:
            raise Refusal("bad_setting", f"this game has no house bot to fill the role {empty[0]}")
    return replace(field, entrants=subjects + opponents)


def _opponents(plan: Plan, subjects: Sequence[Entrant], rulebook: Rulebook, loader: Loader) -> list[Entrant]:
    """Prompts on one model meet that model with no strategy. If their models differ, none would be fair."""
    used = _models_of(subjects)
    baseline = plan.models.bot_on(used.pop(), "", rulebook.config) if len(used) == 1 else None
    return [
        loader.load(baseline, BASELINE) if baseline and given == BASELINE else loader.load(given)
        for given in plan.against or ([BASELINE] if baseline else [])
    ]


def _models_of(entrants: Sequence[Entrant]) -> set[ModelSettings]:
    return {each.bot.model.settings for each in entrants if isinstance(each.bot, PromptedBot)}


def _in_role(entrant: Entrant, field: Field, usual: str) -> Entrant:
    """The one that it declares, or else the one that it fills as a house bot."""
    if entrant.traits.role:
        return entrant
    return _as(entrant, next((role for role, bot in field.house.items() if bot == entrant.name), usual))


def _as(entrant: Entrant, role: str) -> Entrant:
    return replace(entrant, traits=msgspec.structs.replace(entrant.traits, role=role))


def _take_seat(entrant: Entrant, free: list[str]) -> None:
    if (role := str(entrant.traits.role)) not in free:
        raise Refusal("bad_setting", f"there is no seat left for {entrant.name}, whose role is {role}")
    free.remove(role)
