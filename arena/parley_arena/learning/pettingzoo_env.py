"""A two-party game as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from parley_arena.learning.episodes import Episodes
from parley_arena.learning.gymnasium_env import feature_space, numbered
from parley_protocol import Encoding


class NegotiationEnv(AECEnv):  # type: ignore[misc]
    """An episode is a match, and the only reward is its score."""

    def __init__(self, episodes: Episodes) -> None:
        super().__init__()
        self._episodes = episodes
        self.metadata = {
            "name": f"parley_{episodes.rulebook.game.name}",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = "ansi"
        self.possible_agents = episodes.agents
        self.action_spaces = {agent: spaces.Discrete(self.encoding.actions) for agent in episodes.agents}
        self.observation_spaces = {agent: _observation_space(self.encoding) for agent in episodes.agents}
        self.agent_selection = episodes.agents[0]

    @property
    def encoding(self) -> Encoding:
        return self._episodes.encoding

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episodes.reset(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"seat": seat} for agent, seat in self._episodes.seats.items()}
        self._select_mover()

    def observe(self, agent: str) -> dict[str, Any]:
        view, is_its_turn = self.view(agent), self._episodes.match.mover == self._episodes.seats[agent]
        mask = self.encoding.mask(view) if is_its_turn else [False] * self.encoding.actions
        return {
            "observation": np.array(self.encoding.observe(view), np.float32),
            "action_mask": np.array(mask, np.int8),
        }

    def view(self, agent: str) -> Any:
        """What a bot would be given in the agent's place."""
        return self._episodes.view(agent)

    def step(self, action: int | None) -> None:
        """An action that the mask rules out raises `IllegalMove`, and changes nothing."""
        episodes, agent = self._episodes, self.agent_selection
        if episodes.match.ending:
            self._was_dead_step(action)
            return
        view, number = episodes.view_to_move(agent), numbered(action, self.encoding)
        move = self.encoding.move(view, number)
        episodes.match.game.check(view, move)
        episodes.play(agent, move)
        if episodes.match.ending:
            self.rewards = {each: episodes.score(each) for each in self.agents}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self._select_mover()

    def render(self) -> str:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()

    def _select_mover(self) -> None:
        seats, mover = self._episodes.seats, self._episodes.match.mover
        self.agent_selection = next(agent for agent, seat in seats.items() if seat == mover)


def _observation_space(encoding: Encoding) -> spaces.Dict:
    return spaces.Dict(
        observation=feature_space(encoding), action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8)
    )
