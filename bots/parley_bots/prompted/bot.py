"""A prompted bot, which on each turn asks, checks, and repairs once; and the file of its strategy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parley_bots.llm import Blocked, CutOff, Model, Reply, Usage
from parley_bots.llm.provider import COUNTS
from parley_bots.prompted.dialogue import Dialogue
from parley_protocol import IllegalMove
from parley_protocol.bots import plays
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.helpers.text import decode_text
from parley_protocol.hosted import CALLS_PER_TURN, clean_prompt
from parley_protocol.plugins import installed_game
from parley_protocol.tournaments import DEFAULT_PROMPT_LENGTH
from parley_protocol.usage import MODEL_NAME_LENGTH, MoveUsage
from parley_sdk import LostTurn, Turn

EXAMPLES = ("aggressive", "cooperative", "detective")

# For the answer's way to the referee, so that a slow provider isn't recorded as the bot's timeout.
_RESERVE_SECONDS = 0.5


@plays(spends_key=True)
@dataclass(eq=False)
class PromptedBot:
    model: Model
    strategy: str = ""
    """With none, it is the baseline."""
    config: Any = None
    """Of the matches to come, for a game whose view doesn't carry its rules."""
    on_the_clock: bool = True
    """Otherwise it waits for the model however long."""
    as_harness: bool = False
    """The model isn't told what offers are worth, and an unusable answer is the default move."""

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
            **{name: getattr(spent, name) for name in COUNTS},
            repairs=repairs,
            unusable=unusable,
            cost=0 if is_free else spent.total_cost,
            model_version=last.model_version[:MODEL_NAME_LENGTH] if last else "",
        )

    def _seconds(self, turn: Turn) -> float | None:
        left = turn.seconds_left
        return max(left - _RESERVE_SECONDS, left / 2) if self.on_the_clock else None


def read_strategy(spec: str, limit: int | None = DEFAULT_PROMPT_LENGTH) -> str:
    """A file's prompt. With no such file, `NAME`, `NAME.txt` and `prompts/NAME.txt` mean an example."""
    path = Path(spec)
    if not path.is_file() and path.parent in (Path(), Path("prompts")) and path.stem in EXAMPLES:
        path = Path(__file__).parent / "examples" / f"{path.stem}.txt"
    try:
        return clean_prompt(decode_text(path.read_bytes(), spec), spec, limit)
    except FileNotFoundError:
        examples = ", ".join(EXAMPLES)
        raise Refusal("not_found", f"there is no file {spec}; the example prompts are {examples}") from None
    except OSError as error:
        raise Refusal("bad_message", f"can't read {spec}: {error.strerror}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
