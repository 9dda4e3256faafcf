"""One turn of a prompted bot: ask, check, and repair once."""

from typing import Any

from parley_bots.games import installed_game
from parley_bots.llm import Blocked, Model
from parley_bots.prompted.dialogue import Dialogue
from parley_protocol import IllegalMove
from parley_protocol.bots import plays
from parley_protocol.prompts import CALLS_PER_TURN
from parley_sdk import LostTurn, Turn

# For the answer's way to the referee, so that a slow provider isn't recorded as the bot's timeout.
_RESERVE_SECONDS = 0.5


@plays(spends_key=True)
class PromptedBot:
    def __init__(
        self,
        model: Model,
        strategy: str = "",
        *,
        config: Any = None,
        on_the_clock: bool = True,
        as_harness: bool = False,
    ) -> None:
        """With no strategy, it is the baseline. Off the clock, it waits for the model however long.

        `config` is that of the matches to come, for a game whose view doesn't carry its rules.
        """
        self.config = config
        self.model = model
        self.strategy = strategy
        self.as_harness = as_harness
        self._on_the_clock = on_the_clock

    @property
    def max_matches(self) -> int:
        """Few, since a turn's clock runs while its call queues."""
        return 1 if self.model.settings.runs_locally else 4

    async def move(self, view: Any, turn: Turn) -> Any:
        dialogue = Dialogue(installed_game(turn.game), view, turn.seat, self.config)
        system = dialogue.system_instruction(self.strategy)
        prompt = dialogue.repair(turn.refused_because) if turn.refused_because else dialogue.question()
        problems = []
        for _ in range(CALLS_PER_TURN):
            try:
                reply = await self.model.ask(system, prompt, dialogue.schema, seconds=self._seconds(turn))
                move = dialogue.read_move(reply.text)
            except IllegalMove as problem:
                problems.append(str(problem))
                prompt = dialogue.repair(str(problem))
            except Blocked as problem:
                # Or an opponent could silence this bot by saying something that the provider refuses.
                problems.append(str(problem))
                prompt = dialogue.question(with_messages=False)
            else:
                turn.note = reply.thoughts or None
                return move
        raise LostTurn(f"the model gave no usable move: {'; then '.join(dict.fromkeys(problems))}")

    def _seconds(self, turn: Turn) -> float | None:
        left = turn.seconds_left
        return max(left - _RESERVE_SECONDS, left / 2) if self._on_the_clock else None
