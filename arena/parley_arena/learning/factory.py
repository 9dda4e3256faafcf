"""The library's three environments. Those that need the extra `rl` import it only when they are made."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Unpack

from parley_arena.entrants.loader import Given
from parley_arena.learning.environment import EnvOptions
from parley_arena.learning.text_env import TextEnv
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal

if TYPE_CHECKING:
    from parley_arena.learning.gymnasium_env import GymEnv
    from parley_arena.learning.pettingzoo_env import NegotiationEnv


def text_env(
    game: str | RuleSet | None = None, *, opponent: Given, strategy: str = "", **options: Unpack[EnvOptions]
) -> TextEnv:
    """A two-party game as chat messages in and a completion out. `strategy` is as a prompt's text."""
    return TextEnv(game, _required(opponent), strategy, **options)


def gym_env(game: str | RuleSet | None = None, *, opponent: Given, **options: Unpack[EnvOptions]) -> "GymEnv":
    """A two-party game as a Gymnasium environment."""
    _require("gymnasium")
    from parley_arena.learning.gymnasium_env import GymEnv

    return GymEnv(game, _required(opponent), **options)


def env(
    game: str | RuleSet | None = None, *, opponent: Given | None = None, **options: Unpack[EnvOptions]
) -> "NegotiationEnv":
    """A two-party game as a PettingZoo AEC environment, whose agents are its seats.

    With an `opponent`, the one agent is "learner". It takes `seat`, or else a random one in each episode.
    """
    _require("pettingzoo")
    from parley_arena.learning.pettingzoo_env import NegotiationEnv

    return NegotiationEnv(game, opponent, **options)


def _required(opponent: Given | None) -> Given:
    if opponent is None:
        raise Refusal("bad_setting", "this environment has one learner, so it needs an opponent")
    return opponent


def _require(package: str) -> None:
    if not find_spec(package):
        raise Refusal(
            "unavailable", "this needs the extra `rl`; in Parley's source folder, run: pip install '.[rl]'"
        )
