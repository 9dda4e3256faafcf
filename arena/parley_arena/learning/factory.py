"""The library's three environments. Those that need the extra `rl` import it only when they are made."""

from typing import TYPE_CHECKING, Unpack

from parley_arena.entrants.loader import Given
from parley_arena.learning.environment import EnvOptions
from parley_arena.learning.text_env import TextEnv
from parley_protocol import RuleSet
from parley_protocol.errors import Refusal, require_extra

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
    require_extra("rl", "gymnasium")
    from parley_arena.learning.gymnasium_env import GymEnv

    return GymEnv(game, _required(opponent), **options)


def env(
    game: str | RuleSet | None = None, *, opponent: Given | None = None, **options: Unpack[EnvOptions]
) -> "NegotiationEnv":
    """A two-party game as a PettingZoo AEC environment, whose agents are its seats.

    With an `opponent`, the one agent is "learner". It takes `seat`, or else a random one in each episode.
    """
    require_extra("rl", "pettingzoo")
    from parley_arena.learning.pettingzoo_env import NegotiationEnv

    return NegotiationEnv(game, opponent, **options)


def _required(opponent: Given | None) -> Given:
    if opponent is None:
        raise Refusal("bad_setting", "this environment has one learner, so it needs an opponent")
    return opponent
