"""`env`, which checks its arguments before PettingZoo is imported."""

from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parley_arena.entrants.entrant import Questioner
from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.models import ModelOptions
from parley_arena.learning.generic import GenericEncoding
from parley_arena.runs.settings import load_settings, rulebook_of
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal
from parley_sdk import Bot

if TYPE_CHECKING:
    from parley_arena.learning.environment import NegotiationEnv


def env(
    game: str | RuleSet | None = None,
    *,
    opponent: Bot | str | None = None,
    seat: str | None = None,
    rules: Mapping[str, Any] | None = None,
    scenario: str | PathLike[str] | None = None,
    seed: int | None = None,
) -> "NegotiationEnv":
    """A two-party game as a PettingZoo AEC environment, whose agents are its seats.

    With an `opponent`, the one agent is "learner". It takes `seat`, or else a random one in each episode.
    """
    if not find_spec("pettingzoo"):
        raise Refusal(
            "unavailable", "env needs the extra `rl`; in Parley's source folder, run: pip install '.[rl]'"
        )
    from parley_arena.learning.environment import NegotiationEnv

    path = Path(scenario) if scenario else None
    settings = load_settings(None, {"id": "env"}, game=game, rules=rules, scenario=path)
    rulebook = rulebook_of(settings)
    if len(rulebook.seats) != 2:
        raise Refusal(
            "bad_setting", f"env takes a game of two seats, and {settings.game} has {len(rulebook.seats)}"
        )
    if seat is not None and (opponent is None or seat not in rulebook.seats):
        raise Refusal("bad_setting", f"seat goes with an opponent, and is {' or '.join(rulebook.seats)}")
    questioner = None
    if opponent is not None:
        entrant = load_entrant(opponent, ModelOptions(), rulebook)
        questioner = Questioner(entrant, rulebook.game, settings.move_seconds)
        if not entrant.is_sync:
            raise Refusal("bad_setting", "an environment's opponent can't be async, or a prompt")
    fixed, *others = rulebook.fixed_scenarios or [None]
    if others:
        raise Refusal("bad_setting", "an environment's actions are those of one scenario, so it takes no set")
    try:
        encoding = rulebook.game.encoding(rulebook.config, fixed) or GenericEncoding(rulebook)
    except ValueError as error:
        raise Refusal("bad_setting", f"{settings.game} can't be an environment: {error}") from None
    return NegotiationEnv(rulebook, encoding, questioner, seat, seed)
