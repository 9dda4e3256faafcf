"""The encoding of a game that brings none: whatever turns up in seeded random play."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import msgspec

from parley_protocol import Encoding, IllegalMove
from parley_protocol.match import MatchState
from parley_server.referee.rulebook import Rulebook

_MATCHES = 200
_SAMPLES_PER_TURN = 10
_MOST_TURNS = 5_000
_MOST_FEATURES = 1_000
_MOST_ACTIONS = 2_000


class GenericEncoding(Encoding):
    """A feature for each number and each text in the views. Action 0 is the game's default move."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._game = game = rulebook.game
        rng = Random(0)
        features: dict[str, None] = {}
        moves: dict[bytes, Any] = {}
        for view in islice(_views(rulebook, rng), _MOST_TURNS):
            features |= dict.fromkeys(name for name, _ in _leaves(msgspec.to_builtins(view)))
            samples = (game.sample(view, rng) for _ in range(_SAMPLES_PER_TURN))
            moves |= {msgspec.json.encode(move): move for move in samples}
        if len(features) > _MOST_FEATURES or len(moves) > _MOST_ACTIONS:
            raise ValueError("its views or moves vary too much to be numbered; give the game an `encoding`")
        self._features = list(features)
        self._moves = [moves[key] for key in sorted(moves, key=lambda key: (len(key), key))]
        self.features, self.actions = len(features), 1 + len(moves)

    def observe(self, view: Any) -> Sequence[float]:
        found = dict(_leaves(msgspec.to_builtins(view)))
        return [found.get(name, 0) for name in self._features]

    def mask(self, view: Any) -> Sequence[bool]:
        return [True, *(self._is_legal(view, move) for move in self._moves)]

    def move(self, view: Any, action: int) -> Any:
        return self._moves[action - 1] if action else self._game.default(view)

    def _is_legal(self, view: Any, move: Any) -> bool:
        try:
            self._game.check(view, move)
        except IllegalMove:
            return False
        return True


def _views(rulebook: Rulebook, rng: Random) -> Iterator[Any]:
    game = rulebook.game
    for number in range(_MATCHES):
        match = MatchState(game, rulebook.config, rulebook.scenario(0, (), number))
        for seat, view in match.turns():
            yield view
            # Random moves tend to agree early, so every other match leans on the default.
            match.apply(
                seat, game.default(view) if number % 2 and rng.random() < 0.8 else game.sample(view, rng)
            )


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, dict | list | tuple):
        yield f"{path} size", len(value)
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, f"{path}.{key}")
    elif isinstance(value, int | float):
        yield path, value
    elif value is not None:
        yield f"{path}={value}", 1
