"""One learner against an opponent, as a Gymnasium environment."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from parley_arena.entrants.loader import Given
from parley_arena.learning.environment import LEARNER, Environment, EnvOptions
from parley_protocol import Encoding, IllegalMove, RuleSet

Features = NDArray[np.float32]


class GymEnv(Environment, gymnasium.Env[Any, Any]):
    def __init__(self, game: str | RuleSet | None, opponent: Given, **options: Unpack[EnvOptions]) -> None:
        super().__init__(game, opponent, **options)
        self.metadata = {"render_modes": ["ansi"], "render_fps": 1}
        self.render_mode = "ansi"
        self.action_space = spaces.Discrete(self.encoding.actions)
        self.observation_space = feature_space(self.encoding)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=None if seed is None else int(seed))
        self._begin_episode(seed)
        return self._features(), {"seat": self._seats[LEARNER]}

    def step(self, action: Any) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        """An action that is masked plays the game's default move."""
        number = numbered(action, self.encoding)
        view = self._view_to_move(LEARNER)
        was_masked = not self.encoding.mask(view)[number]
        move = self._match.game.default(view) if was_masked else self.encoding.move(view, number)
        self._play(LEARNER, move)
        info = {"seat": self._seats[LEARNER], "was_masked": was_masked}
        return self._features(), self._score(LEARNER), bool(self._match.ending), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self.encoding.mask(self.view()), np.bool_)

    def _features(self) -> Features:
        return np.array(self.encoding.observe(self.view()), np.float32)


def feature_space(encoding: Encoding) -> spaces.Box:
    largest = float(np.finfo(np.float32).max)
    return spaces.Box(-largest, largest, (encoding.features,), np.float32)


def numbered(action: Any, encoding: Encoding) -> int:
    """Raises `IllegalMove` if the encoding has no such action."""
    if action is None or not 0 <= action < encoding.actions or action != int(action):
        raise IllegalMove(f"an action is a whole number from 0 to {encoding.actions - 1}, not {action}")
    return int(action)
