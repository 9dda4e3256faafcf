"""One turn of a prompted bot: ask, check, and repair once."""

from typing import Any

from parley_bots.games import installed_game
from parley_bots.llm import Blocked, CutOff, Model, Reply, Usage
from parley_bots.prompted.dialogue import Dialogue
from parley_protocol import IllegalMove
from parley_protocol.bots import plays
from parley_protocol.game import AnyGame
from parley_protocol.prompts import CALLS_PER_TURN
from parley_protocol.usage import MODEL_NAME_LENGTH, MoveUsage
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

        `config` is that of the matches to come, for a game whose view doesn't carry its rules. With
        `as_harness`, the model isn't told what offers are worth, and an unusable answer is the default move.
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

    def dialogue(self, game: AnyGame, view: Any, seat: str) -> Dialogue:
        return Dialogue(game, view, seat, self.config, tells_worth=not self.as_harness)

    async def move(self, view: Any, turn: Turn) -> Any:
        dialogue = self.dialogue(installed_game(turn.game), view, turn.seat)
        system = dialogue.system_instruction(self.strategy)
        prompt = dialogue.repair(turn.refused_because) if turn.refused_because else dialogue.question()
        spent, unusable = Usage(), 0
        problems: list[str] = []
        reply: Reply | None = None
        try:
            for _ in range(CALLS_PER_TURN):
                repairs = len(problems)
                try:
                    reply = await self.model.ask(
                        system, prompt, dialogue.schema, seconds=self._seconds(turn), spent=spent
                    )
                    move, reasoning = dialogue.read(reply.text)
                except CutOff as problem:
                    reply = problem.reply
                    unusable += 1
                    if self.as_harness:
                        raise
                    problems.append(str(problem))
                    prompt = dialogue.repair(problem.advice)
                except IllegalMove as problem:
                    unusable += 1
                    if self.as_harness:
                        turn.note = f"The answer was unusable, so this move was made in its place: {problem}"
                        return dialogue.default_move()
                    problems.append(str(problem))
                    prompt = dialogue.repair(str(problem))
                except Blocked as problem:
                    # Or an opponent could silence this bot by saying something that the provider refuses.
                    problems.append(str(problem))
                    prompt = dialogue.question(with_messages=False)
                else:
                    repaired = [f"[Asked again: {problem}]" for problem in problems]
                    turn.note = "\n".join(filter(None, [*repaired, reply.thoughts, reasoning])) or None
                    return move
            raise LostTurn(f"the model gave no usable move: {'; then '.join(dict.fromkeys(problems))}")
        finally:
            turn.usage = self._usage(spent, repairs, unusable, reply)
            turn.completion = reply.text if reply else None

    def _usage(self, spent: Usage, repairs: int, unusable: int, last: Reply | None) -> MoveUsage:
        # A turn with no reply must not make the sum of the others' costs unknown.
        has_costs = self.model.settings.price or self.model.usage.total_cost is not None
        is_free = has_costs and not (spent.amount or spent.unpriced)
        return MoveUsage(
            model=self.model.settings.model[:MODEL_NAME_LENGTH],
            calls=spent.calls,
            input_tokens=spent.input_tokens,
            output_tokens=spent.output_tokens,
            thought_tokens=spent.thought_tokens,
            ms=spent.ms,
            repairs=repairs,
            unusable=unusable,
            cost=0 if is_free else spent.total_cost,
            cached_tokens=spent.cached_tokens,
            model_version=last.model_version[:MODEL_NAME_LENGTH] if last else "",
        )

    def _seconds(self, turn: Turn) -> float | None:
        left = turn.seconds_left
        return max(left - _RESERVE_SECONDS, left / 2) if self._on_the_clock else None
