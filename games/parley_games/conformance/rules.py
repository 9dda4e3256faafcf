"""Checks that a game can be refereed, stored and replayed."""

from collections.abc import Sequence
from typing import Any

import msgspec

from parley_games.conformance.playthrough import BrokenPromise, Playthrough, encode, first_difference


def moves_are_legal(playthroughs: Sequence[Playthrough]) -> None:
    for play in playthroughs:
        game, rng = play.game, play.rng("samples")
        for number, seat, view, move in play.turns():
            candidates = {
                "default": game.default(view),
                "sample": game.sample(view, rng),
                "default or sample": move,
                "mute": game.mute(move),
            }
            for method, candidate in candidates.items():
                if objection := play.objection(view, candidate):
                    raise BrokenPromise(
                        f"in phase {number}, {method} gave {seat} the move {encode(candidate).decode()}, "
                        f"which check refuses: {objection}"
                    )


def types_survive_json(playthroughs: Sequence[Playthrough]) -> None:
    for play in playthroughs:
        game = play.game
        _require_round_trip(play.config, game.config_type, "config_type")
        _require_round_trip(play.scenario, game.scenario_type, "scenario_type")
        for _, _, view, move in play.turns():
            _require_round_trip(view, game.view_type, "view_type")
            _require_round_trip(move, game.move_type, "move_type")
        encode([play.show(play.final_state), game.analyse(play.final_state), game.describe(play.config)])


def _require_round_trip(value: Any, declared: Any, attribute: str) -> None:
    sent = encode(value)
    try:
        received = encode(msgspec.json.decode(sent, type=declared))
    except msgspec.ValidationError as error:
        raise BrokenPromise(f"a {type(value).__name__} can't be read back as {attribute}: {error}") from None
    # Compared as values, since a whole number in a float field comes back as a float.
    if msgspec.json.decode(received) != msgspec.json.decode(sent):
        raise BrokenPromise(f"reading back as {attribute} changes {first_difference(sent, received)}")


def replay_agrees(playthroughs: Sequence[Playthrough]) -> None:
    """As after a restart, or in `parley verify`: from the stored scenario and the stored moves."""
    for play in playthroughs:
        game = play.game
        dealt_again = encode(game.deal(play.config, play.rng("deal")))
        _require_same(play.stored_scenario, dealt_again, "dealing again with the same rng changes")
        _require_same(play.stored_scenario, encode(play.scenario), "play changed the scenario in place, at")
        state = game.start(play.config, msgspec.json.decode(play.stored_scenario, type=game.scenario_type))
        for number, phase in enumerate(play.phases, 1):
            kept, replayed = play.show(phase.state), play.show(state)
            for name, shown in phase.shown.items():
                _require_same(shown, kept[name], f"{name} of phase {number} was later changed in place, at")
                _require_same(shown, replayed[name], f"in phase {number}, replay changes {name} at")
            if game.outcome(state) is not None or tuple(game.to_move(state)) != tuple(phase.moves):
                raise BrokenPromise(f"in phase {number}, replay changes who is to move")
            stored = {
                seat: msgspec.json.decode(encode(move), type=game.move_type)
                for seat, move in phase.moves.items()
            }
            state = game.step(state, stored)
        _require_same(encode(play.outcome), encode(game.outcome(state)), "replay changes the outcome at")


def _require_same(first: bytes, second: bytes, complaint: str) -> None:
    if first != second and msgspec.json.decode(first) != msgspec.json.decode(second):
        raise BrokenPromise(f"{complaint} {first_difference(first, second)}")
