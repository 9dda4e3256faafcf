"""The entrants of one game of a plan: loading them, and giving each its role."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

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
from parley_server.referee.scheduling.formats import COMPARISON, ONE_MATCH

_ANY_GAME_OPPONENT = "random"


class Field:
    """Making it starts no process, so a comparison's usual opponent may still be missing."""

    def __init__(self, plan: Plan, game: PlannedGame, loader: Loader) -> None:
        self.settings = game.settings
        self.rulebook = loader.rulebook
        self.loader = loader
        self.house = Plugins().games.load(game.settings.game).house
        """The house bot for an empty seat, by role."""
        self.needs_everyone = game.settings.format in (COMPARISON, ONE_MATCH)
        """A folder is then one entry, and none is left out."""
        self.entrants: list[Entrant] = []
        for name, given in plan.entrants:
            spec = Spec.parse(given) if isinstance(given, str) else None
            if spec and spec.is_handed_in and not (name or self.needs_everyone):
                self.entrants += loader.load_class(spec, is_alone=len(plan.entrants) == 1)
            else:
                self.entrants.append(loader.load(given, name))
        if plan.against is not None:
            self.change(challengers=[each.name for each in self.entrants])
            self.entrants += self._opponents(plan)
        self.has_model = any(each.origin.model for each in self.entrants)
        if self.has_model and not game.has_own_clock:
            self.change(move_seconds=MODEL_MOVE_SECONDS)

    def change(self, **settings: Any) -> None:
        self.settings = msgspec.structs.replace(self.settings, **settings)

    @property
    def all_bots(self) -> list[Entrant]:
        """The entrants, and the house bots that may join them."""
        bots = Plugins().bots
        house = {*self.house.values(), *self.settings.house} & set(bots.names())
        return self.entrants + [Entrant(name, bots.load(name)) for name in house]

    def give_roles(self) -> None:
        """Call once the entrants have started and declared theirs. A comparison gets its opponent."""
        roles, challengers = list(self.rulebook.roles.values()), self.settings.challengers
        if self.settings.format != COMPARISON:
            self.entrants = [self._in_role(each, roles[0]) for each in self.entrants]
            return
        subjects = [self._in_role(each, roles[0]) for each in self.entrants if each.name in challengers]
        role, *other_roles = dict.fromkeys(str(each.traits.role) for each in subjects)
        if other_roles:
            named = " and ".join(sorted([role, *other_roles]))
            raise Refusal("bad_setting", f"the roles {named} are scored apart; compare one")
        left = _left_by(subjects[0], roles)
        opposing = role if role in left or not left else left[0]
        opponents = [self._in_role(each, opposing) for each in self.entrants if each.name not in challengers]
        # A house bot reads no messages, so it can't tell models apart by what they say.
        meet_each_other = role in left and len(_models_of(subjects)) > 1
        if not (opponents or meet_each_other):
            opponents = [_as(self.loader.load_here(self.house.get(opposing) or _ANY_GAME_OPPONENT), opposing)]
        for opponent in opponents or subjects:
            for empty in _left_by(opponent, left):
                if empty != opponent.traits.role and not self.house.get(empty):
                    raise Refusal("bad_setting", f"this game has no house bot to fill the role {empty}")
        self.entrants = subjects + opponents

    def _opponents(self, plan: Plan) -> list[Entrant]:
        """Prompts on one model meet it with no strategy. If their models differ, none would be fair."""
        used, load = _models_of(self.entrants), self.loader.load
        baseline = plan.models.bot_on(used.pop(), "", self.rulebook.config) if len(used) == 1 else None
        return [
            load(baseline, BASELINE) if baseline and given == BASELINE else load(given)
            for given in plan.against or ([BASELINE] if baseline else [])
        ]

    def _in_role(self, entrant: Entrant, usual: str) -> Entrant:
        """The one that it declares, or else the one that it fills as a house bot."""
        as_house_bot = (role for role, bot in self.house.items() if bot == entrant.name)
        return _as(entrant, entrant.traits.role or next(as_house_bot, usual))


def _models_of(entrants: Sequence[Entrant]) -> set[ModelSettings]:
    return {each.bot.model.settings for each in entrants if isinstance(each.bot, PromptedBot)}


def _as(entrant: Entrant, role: str) -> Entrant:
    return replace(entrant, traits=msgspec.structs.replace(entrant.traits, role=role))


def _left_by(entrant: Entrant, free: list[str]) -> list[str]:
    """The roles of the seats that are still free once it has taken one."""
    if (role := str(entrant.traits.role)) not in free:
        raise Refusal("bad_setting", f"there is no seat left for {entrant.name}, whose role is {role}")
    return free[: free.index(role)] + free[free.index(role) + 1 :]
