"""A two-party game as a PettingZoo AEC environment."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from parley_arena.entrants.loader import Given
from parley_arena.learning.environment import LEARNER, Environment, EnvOptions
from parley_arena.learning.gymnasium_env import feature_space, numbered
from parley_protocol import Encoding, RuleSet


class NegotiationEnv(Environment, AECEnv):  # type: ignore[misc]
    def __init__(
        self, game: str | RuleSet | None, opponent: Given | None, **options: Unpack[EnvOptions]
    ) -> None:
        super().__init__(game, opponent, **options)
        self.metadata = {
            "name": f"parley_{self._rulebook.game.name}",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = "ansi"
        self.possible_agents = agents = [LEARNER] if self._opponent else list(self._rulebook.seats)
        self.action_spaces = {agent: spaces.Discrete(self.encoding.actions) for agent in agents}
        self.observation_spaces = {agent: _observation_space(self.encoding) for agent in agents}
        self.agent_selection = agents[0]

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin_episode(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"seat": seat} for agent, seat in self._seats.items()}
        self._select_mover()

    def observe(self, agent: str) -> dict[str, Any]:
        view, is_its_turn = self.view(agent), self._match.mover == self._seats[agent]
        mask = self.encoding.mask(view) if is_its_turn else [False] * self.encoding.actions
        return {
            "observation": np.array(self.encoding.observe(view), np.float32),
            "action_mask": np.array(mask, np.int8),
        }

    def step(self, action: int | None) -> None:
        """An action that the mask rules out raises `IllegalMove`, and changes nothing."""
        agent = self.agent_selection
        if self._match.ending:
            self._was_dead_step(action)
            return
        view, number = self._view_to_move(agent), numbered(action, self.encoding)
        move = self.encoding.move(view, number)
        self._match.game.check(view, move)
        self._play(agent, move)
        if self._match.ending:
            self.rewards = {each: self._score(each) for each in self.agents}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self._select_mover()

    def _select_mover(self) -> None:
        self.agent_selection = next(agent for agent, seat in self._seats.items() if seat == self._match.mover)


def _observation_space(encoding: Encoding) -> spaces.Dict:
    return spaces.Dict(
        observation=feature_space(encoding), action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8)
    )
