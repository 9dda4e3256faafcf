"""What is saved of a prompted entrant: its model's settings, and what it was asked. Stored formats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from parley_arena.entrants.specs import AnyEntrant
from parley_bots.prompted import PromptedBot
from parley_protocol.game import AnyGame
from parley_protocol.match import MatchState
from parley_protocol.narration import retyped
from parley_protocol.records import MatchRecord


class Player(Struct, kw_only=True):
    """A prompt, and the model that played it."""

    strategy: str
    provider: str
    model: str
    thinking: str | None
    temperature: float | None
    max_tokens: int
    price: tuple[float, float] | None
    as_harness: bool


class Asked(Struct, omit_defaults=True):
    """What a model was first asked on one turn."""

    turn: int
    question: str
    system: str | None = None
    """Left out where it is the same as on that seat's turn before."""


def prompted_bots(entrants: Iterable[AnyEntrant]) -> dict[str, PromptedBot]:
    """Those of the entrants that are prompts, by name."""
    return {entrant.name: entrant.bot for entrant in entrants if isinstance(entrant.bot, PromptedBot)}


def player_of(bot: PromptedBot) -> Player:
    settings = bot.model.settings
    return Player(
        strategy=bot.strategy,
        provider=settings.provider,
        model=settings.model,
        thinking=settings.thinking,
        temperature=settings.temperature,
        max_tokens=settings.max_tokens,
        price=settings.price,
        as_harness=bot.as_harness,
    )


def prompts_in(
    record: MatchRecord, moves: Sequence[Any], game: AnyGame, config: Any, bots: Mapping[str, PromptedBot]
) -> Iterator[Asked]:
    """Worded again from the moves, since a prompt depends on nothing but the view. `bots` are by name."""
    if bots.keys().isdisjoint(record.seats.values()):
        return
    match = MatchState(game, config, record.scenario)
    briefed: dict[str, str] = {}
    for number, (turn, move) in enumerate(zip(record.turns, moves, strict=True)):
        if bot := bots.get(record.seats[turn.seat]):
            dialogue = bot.dialogue(game, game.view(match.state, turn.seat), turn.seat)
            system = dialogue.system_instruction(bot.strategy)
            yield Asked(number, dialogue.question(), None if briefed.get(turn.seat) == system else system)
            briefed[turn.seat] = system
        match.apply(turn.seat, retyped(move, game.move_type))
