"""One learner against an opponent, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from parley_arena.learning.episodes import LEARNER, Episodes
from parley_protocol import Encoding, IllegalMove

Features = NDArray[np.float32]


class GymEnv(gymnasium.Env[Any, Any]):
    """An episode is a match, and the only reward is its score."""

    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        self.metadata = {"render_modes": ["ansi"], "render_fps": 1}
        self.render_mode = "ansi"
        self.action_space = spaces.Discrete(self.encoding.actions)
        self.observation_space = feature_space(self.encoding)

    @property
    def encoding(self) -> Encoding:
        return self._episodes.encoding

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=None if seed is None else int(seed))
        self._episodes.reset(seed)
        return self._features(), {"seat": self._episodes.seats[LEARNER]}

    def step(self, action: Any) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        """An action that is masked plays the game's default move."""
        episodes, number = self._episodes, numbered(action, self.encoding)
        view = episodes.view_to_move(LEARNER)
        was_masked = not self.encoding.mask(view)[number]
        move = episodes.match.game.default(view) if was_masked else self.encoding.move(view, number)
        episodes.play(LEARNER, move)
        info = {"seat": episodes.seats[LEARNER], "was_masked": was_masked}
        return self._features(), episodes.score(LEARNER), bool(episodes.match.ending), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self.encoding.mask(self.view()), np.bool_)

    def view(self) -> Any:
        """What a bot would be given in the learner's place."""
        return self._episodes.view(LEARNER)

    def render(self) -> Any:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()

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
