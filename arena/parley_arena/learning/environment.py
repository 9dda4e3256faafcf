"""A two-party game as a PettingZoo AEC environment."""

from random import Random
from typing import Any

import msgspec
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from parley_arena.entrants.entrant import Questioner
from parley_protocol import Encoding, IllegalMove
from parley_protocol.match import MatchState
from parley_protocol.messages import Result
from parley_protocol.narration import inline
from parley_sdk.blocking import run_without_loop
from parley_server.referee.rulebook import Rulebook

LEARNER = "learner"
"""The one agent, when there is an opponent."""

_MOST_DEALS = 1_000


class NegotiationEnv(AECEnv):
    """An episode is a match, and the only reward is its score."""

    def __init__(
        self,
        rulebook: Rulebook,
        encoding: Encoding,
        opponent: Questioner | None,
        seat: str | None,
        seed: int | None,
    ) -> None:
        super().__init__()
        self.metadata = {
            "name": f"parley_{rulebook.game.name}",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = "ansi"
        self.encoding = encoding
        self.possible_agents = [LEARNER] if opponent else list(rulebook.seats)
        self.action_spaces = {agent: spaces.Discrete(encoding.actions) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(encoding) for agent in self.possible_agents}
        self._rulebook = rulebook
        self._opponent = opponent
        self._learner_seats = [seat] if seat else rulebook.seats
        self._rng = Random(None if seed is None else int(seed))

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        self._deal()
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {"seat": seat} for agent, seat in self._seats.items()}
        self._select_mover()

    def observe(self, agent: str) -> dict[str, Any]:
        view, is_its_turn = self.view(agent), self._match.mover == self._seats[agent]
        mask = self.encoding.mask(view) if is_its_turn else [False] * self.encoding.actions
        return {
            "observation": np.array(self.encoding.observe(view), np.float32),
            "action_mask": np.array(mask, np.int8),
        }

    def view(self, agent: str) -> Any:
        """What a bot would be given in the agent's place."""
        return self._match.game.view(self._match.state, self._seats[agent])

    def step(self, action: int | None) -> None:
        """An action that the mask rules out raises `IllegalMove`, and changes nothing."""
        if not hasattr(self, "agent_selection"):
            raise RuntimeError("call reset() before step()")
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= action < self.encoding.actions:
            raise IllegalMove(f"an action is a number from 0 to {self.encoding.actions - 1}, not {action}")
        view = self.view(agent)
        move = self.encoding.move(view, int(action))
        self._match.game.check(view, move)
        self._apply(self._seats[agent], move)
        self._let_opponent_move()
        if scores := self._match.scores:
            self.rewards = {each: scores[seat] or 0.0 for each, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self._select_mover()

    def render(self) -> str:
        history = self._match.game.public(self._match.state).history
        return "\n".join(map(inline, msgspec.to_builtins(history)))

    def close(self) -> None:
        """There is nothing to let go of."""

    def _deal(self) -> None:
        """Passes over any match that the opponent ends before the learner has a turn."""
        rulebook = self._rulebook
        for _ in range(_MOST_DEALS):
            self._luck, self._turn = self._rng.getrandbits(48), 0
            scenario = rulebook.scenario(0, (), self._luck)
            self._match = MatchState(rulebook.game, rulebook.config, scenario)
            if self._opponent:
                self._seats = {LEARNER: self._rng.choice(self._learner_seats)}
            else:
                self._seats = {seat: seat for seat in rulebook.seats}
            self._let_opponent_move()
            if not self._match.ending:
                return
        raise RuntimeError(f"{_MOST_DEALS:,} matches in a row ended before the learner's first turn")

    def _let_opponent_move(self) -> None:
        if not self._opponent:
            return
        match, mine = f"episode.{self._luck}", self._seats[LEARNER]
        names = {seat: LEARNER if seat == mine else "opponent" for seat in self._rulebook.seats}
        for seat, view in self._match.turns():
            if seat == mine:
                return
            returned = run_without_loop(self._opponent.ask(view, match, self._turn, seat, names, self._luck))
            self._apply(seat, self._opponent.legal_move(returned, view))
        assert self._match.ending and self._match.scores
        for seat in names:
            self._opponent.turns.end(Result(match, seat, self._match.ending, self._match.scores))

    def _apply(self, seat: str, move: Any) -> None:
        self._match.apply(seat, move)
        self._turn += 1

    def _select_mover(self) -> None:
        self.agent_selection = next(agent for agent, seat in self._seats.items() if seat == self._match.mover)


def _observation_space(encoding: Encoding) -> spaces.Dict:
    largest = float(np.finfo(np.float32).max)
    return spaces.Dict(
        observation=spaces.Box(-largest, largest, (encoding.features,), np.float32),
        action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
    )
