"""What a bot declares about itself, and what a view declares to the SDK."""

from collections.abc import Callable, Mapping
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from msgspec import Struct

from parley_protocol.errors import Refusal

T = TypeVar("T")

DEFAULT_VIEWS: dict[str, Any] = {}
"""By game: what a bot gets if it doesn't annotate its view. Any other game's view is a dict."""


class BotTraits(Struct, frozen=True):
    games: tuple[str, ...] = ()
    """The games that it plays; any, if none is named."""
    role: str | None = None
    spends_key: bool = False
    """It calls a model on the key of whoever runs it."""

    def plays(self, game: str) -> bool:
        return not self.games or game in self.games


def plays(*games: str, role: str | None = None, spends_key: bool = False) -> Callable[[T], T]:
    """A decorator for a bot's function or class. It takes games, such as `split`, and not rule sets."""

    def declare(bot: T) -> T:
        setattr(bot, "parley_traits", BotTraits(games, role, spends_key))  # noqa: B010
        return bot

    return declare


def view_of(game: str) -> Callable[[T], T]:
    """A decorator for a view's type, which lets a bot of several games annotate its view with a union."""

    def declare(view_type: T) -> T:
        setattr(view_type, "parley_game", game)  # noqa: B010
        return view_type

    return declare


def members_of(annotation: Any) -> tuple[Any, ...]:
    """The types in a union, or else the one type."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def view_type_for(game: str, annotation: Any) -> Any:
    """What a bot's view is decoded as. In a union, `Any` stands for the games that no other member is of."""
    members = members_of(annotation)
    if len(members) > 1:
        for member in members:
            if getattr(member, "parley_game", None) == game:
                return member
    return DEFAULT_VIEWS.get(game, Any) if annotation is None or Any in members else annotation


def default_view(game: str) -> Callable[[T], T]:
    """A decorator for a view's type. It may have a static `advice_on(move)` for a move that was refused."""

    def declare(view_type: T) -> T:
        DEFAULT_VIEWS[game] = view_type
        return view_of(game)(view_type)

    return declare


def wrong_game(name: str, traits: BotTraits, game: str, installed: Mapping[str, BotTraits]) -> Refusal:
    able = ", ".join(other for other, declared in installed.items() if declared.plays(game))
    return Refusal(
        "wrong_game",
        f"{name} plays {' and '.join(traits.games)}, not {game}; these bots do: {able or 'none'}",
    )
