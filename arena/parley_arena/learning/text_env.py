"""One learner against an opponent, with chat messages in and a completion out."""

from typing import Any, Unpack

from parley_arena.entrants.loader import Given
from parley_arena.learning.environment import LEARNER, Environment, EnvOptions
from parley_bots.prompted.dialogue import Dialogue
from parley_protocol import IllegalMove, RuleSet, limits
from parley_protocol.hosted import CALLS_PER_TURN

Messages = list[dict[str, str]]


class TextEnv(Environment):
    """It asks, reads and repairs as a prompted bot does, and a lost turn costs what it would in a match."""

    def __init__(
        self, game: str | RuleSet | None, opponent: Given, strategy: str, **options: Unpack[EnvOptions]
    ) -> None:
        super().__init__(game, opponent, **options)
        self._strategy = strategy
        self._unusable = 0
        """How many answers in a row were."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Messages, dict[str, Any]]:
        self._begin_episode(seed)
        self._unusable = 0
        return self._ask()

    def step(self, completion: str) -> tuple[Messages, float, bool, bool, dict[str, Any]]:
        """At the end there are no messages, and the reward is the score."""
        if not isinstance(completion, str):
            raise TypeError(f"step takes the model's text, and not a {type(completion).__name__}")
        if self._has_forfeited:
            raise RuntimeError("this episode is over; call reset()")
        dialogue, refusal = self._dialogue(), None
        try:
            move, self._unusable = dialogue.read(completion)[0], 0
        except IllegalMove as problem:
            move, refusal = dialogue.default_move(), str(problem)
            self._unusable += 1
        match, seat = self._match, self._seats[LEARNER]
        info: dict[str, Any] = {"seat": seat, "refused_because": refusal}
        if self._has_forfeited:
            return [], match.game.forfeit_score(match.state, seat), True, False, info | {"ending": "forfeit"}
        is_asked_again = self._unusable % CALLS_PER_TURN > 0
        if not is_asked_again:
            self._play(LEARNER, move)
        if match.ending:
            return [], self._score(LEARNER), True, False, info | {"ending": match.ending}
        messages, asked = self._ask(refusal if is_asked_again else None)
        return messages, 0.0, False, False, info | asked

    @property
    def _has_forfeited(self) -> bool:
        return self._unusable == CALLS_PER_TURN * limits.LOST_TURNS_TO_FORFEIT

    def _dialogue(self) -> Dialogue:
        rulebook = self._rulebook
        return Dialogue(rulebook.game, self._view_to_move(LEARNER), self._seats[LEARNER], rulebook.config)

    def _ask(self, refusal: str | None = None) -> tuple[Messages, dict[str, Any]]:
        dialogue = self._dialogue()
        prompt = dialogue.repair(refusal) if refusal else dialogue.question()
        messages = [
            {"role": "system", "content": dialogue.system_instruction(self._strategy)},
            {"role": "user", "content": prompt},
        ]
        return messages, {"seat": self._seats[LEARNER], "schema": dialogue.schema}
