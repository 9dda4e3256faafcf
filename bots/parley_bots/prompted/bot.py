"""One turn of a prompted bot: ask, check, and repair once."""

from parley_bots.llm import Blocked, Model
from parley_bots.prompted.answers import answer_schema, read_move
from parley_bots.prompted.wording import repair_prompt, system_instruction, turn_prompt
from parley_protocol import IllegalMove
from parley_protocol.prompts import CALLS_PER_TURN
from parley_sdk import LostTurn, SplitMove, SplitView, Turn

# For the answer's way to the referee, so that a slow provider isn't recorded as the bot's timeout.
_RESERVE_SECONDS = 0.5


class PromptedBot:
    def __init__(self, model: Model, strategy: str = "", *, on_the_clock: bool = True) -> None:
        """With no strategy, it is the baseline. Off the clock, it waits for the model however long."""
        self.model = model
        self.strategy = strategy
        self._on_the_clock = on_the_clock

    @property
    def max_matches(self) -> int:
        """Few, since a turn's clock runs while its call queues."""
        return 1 if self.model.settings.runs_locally else 4

    async def move(self, view: SplitView, turn: Turn) -> SplitMove:
        system, schema = system_instruction(view, self.strategy), answer_schema(view)
        prompt = repair_prompt(view, turn.refused_because) if turn.refused_because else turn_prompt(view)
        problems = []
        for _ in range(CALLS_PER_TURN):
            try:
                reply = await self.model.ask(system, prompt, schema, seconds=self._seconds(turn))
                move = read_move(reply.text, view)
            except IllegalMove as problem:
                problems.append(str(problem))
                prompt = repair_prompt(view, str(problem))
            except Blocked as problem:
                # Or an opponent could silence this bot by saying something that the provider refuses.
                problems.append(str(problem))
                prompt = turn_prompt(view, with_messages=False)
            else:
                turn.note = reply.thoughts or None
                return move
        raise LostTurn(f"the model gave no usable move: {'; then '.join(dict.fromkeys(problems))}")

    def _seconds(self, turn: Turn) -> float | None:
        left = turn.seconds_left
        return max(left - _RESERVE_SECONDS, left / 2) if self._on_the_clock else None
