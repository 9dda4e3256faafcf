"""Checks for leaks: redraw one seat's secrets, play the same moves, and compare what the others see."""

from collections.abc import Iterator, Sequence
from typing import Any

from parley_games.conformance.playthrough import (
    BrokenPromise,
    Phase,
    Playthrough,
    encode,
    first_difference,
    view_of,
)
from parley_protocol import Seat


def views_keep_secrets(playthroughs: Sequence[Playthrough]) -> None:
    redrawn = False
    for play in playthroughs:
        for owner in play.seats:
            redrawn |= _compare(play, owner, _outsiders(play, owner))
    play = playthroughs[0]
    if not redrawn and any(_outsiders(play, owner) for owner in play.seats):
        raise BrokenPromise(
            "redraw never changed the scenario, so no leak could show; "
            "if the game has no secrets, make entitled return True"
        )


def public_keeps_secrets(playthroughs: Sequence[Playthrough]) -> None:
    """Bots can spectate, so the public may see only what every seat may."""
    for play in playthroughs:
        for owner in play.seats:
            if _outsiders(play, owner):
                _compare(play, owner, [None])


def _outsiders(play: Playthrough, owner: Seat) -> list[Seat]:
    return [seat for seat in play.seats if not play.game.entitled(play.config, seat, owner)]


def _compare(play: Playthrough, owner: Seat, viewers: Sequence[Seat | None]) -> bool:
    """Returns whether there was another scenario to compare with."""
    scenario = play.game.redraw(play.config, play.scenario, owner, play.rng(f"redraw {owner}"))
    if encode(scenario) == play.stored_scenario:
        return False
    for number, (phase, twin) in enumerate(_alongside(play, scenario), 1):
        shown = play.show(twin)
        for name in map(view_of, viewers):
            if shown[name] != phase.shown[name]:
                raise BrokenPromise(
                    f"in phase {number}, redrawing the secrets of {owner} changes {name} at "
                    f"{first_difference(phase.shown[name], shown[name])}"
                )
    return True


def _alongside(play: Playthrough, scenario: Any) -> Iterator[tuple[Phase, Any]]:
    """Each phase with its twin in another scenario, for as long as the same moves can be played there."""
    game = play.game
    twin = game.start(play.config, scenario)
    for phase in play.phases:
        if game.outcome(twin) is not None:
            return
        yield phase, twin
        if tuple(game.to_move(twin)) != tuple(phase.moves):
            return
        if any(play.objection(game.view(twin, seat), move) for seat, move in phase.moves.items()):
            return
        twin = game.step(twin, phase.moves)
