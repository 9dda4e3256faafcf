"""The suite behind `parley check-game`: what every game promises the referee."""

import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from math import fsum, isclose, isfinite
from typing import Any

import msgspec

from parley_games.conformance.playthrough import BrokenPromise, Playthrough, encode, first_difference, view_of
from parley_protocol.game import AnyGame, Seat
from parley_protocol.narration import retyped
from parley_protocol.records import MatchRecord, TurnRecord

_MATCHES_FOR_SLOW_HOOKS = 10
_PLAYS_OUT = "Random play ends, with a score for every seat"


def check_game(game: AnyGame, config: Any, *, matches: int = 100, seed: int = 0) -> dict[str, str | None]:
    """Each promise, with how the game broke it, or None. If play itself fails, nothing else is checked."""
    try:
        playthroughs = [Playthrough(game, config, f"{seed}.{number}") for number in range(matches)]
    except Exception as error:
        return {_PLAYS_OUT: _explain(error)}
    checks = {
        "The default move and sampled moves are legal": _moves_are_legal,
        "Scenarios, views and moves survive JSON": _types_survive_json,
        "The narrator, the prompter and the other hooks work": _hooks_work,
        "Replay gives the same result": _replay_agrees,
        "No seat's view depends on another's secrets": _views_keep_secrets,
        "The public view depends on nobody's secrets": _public_keeps_secrets,
    }
    verdicts: dict[str, str | None] = dict.fromkeys([_PLAYS_OUT, *checks])
    for promise, check in checks.items():
        try:
            check(playthroughs)
        except Exception as error:
            verdicts[promise] = _explain(error)
    return verdicts


def _explain(error: Exception) -> str:
    if isinstance(error, BrokenPromise):
        return str(error)
    # The author's own line says more than the place in the standard library that it led to.
    *_, (code, line) = (
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in sys.stdlib_module_names
    )
    return f"{type(error).__name__}: {error} (in {code.co_name}, {code.co_filename}:{line})"


def _moves_are_legal(playthroughs: Sequence[Playthrough]) -> None:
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


def _types_survive_json(playthroughs: Sequence[Playthrough]) -> None:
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
    _require_same(sent, received, f"reading back as {attribute} changes")


def _replay_agrees(playthroughs: Sequence[Playthrough]) -> None:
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
            moves = {seat: retyped(move, game.move_type) for seat, move in phase.moves.items()}
            state = game.step(state, moves)
        _require_same(encode(play.outcome), encode(game.outcome(state)), "replay changes the outcome at")


def _require_same(first: bytes, second: bytes, complaint: str) -> None:
    """Compared as values, since a whole number in a float field comes back as a float."""
    if first != second and msgspec.json.decode(first) != msgspec.json.decode(second):
        raise BrokenPromise(f"{complaint} {first_difference(first, second)}")


def _views_keep_secrets(playthroughs: Sequence[Playthrough]) -> None:
    """Redraw one seat's secrets, play the same moves, and compare what the others see."""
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


def _public_keeps_secrets(playthroughs: Sequence[Playthrough]) -> None:
    """Bots can spectate, so the public may see only what every seat may."""
    for play in playthroughs:
        for owner in play.seats:
            if _outsiders(play, owner):
                _compare(play, owner, [None])


def _outsiders(play: Playthrough, owner: Seat) -> list[Seat]:
    return [seat for seat in play.seats if not play.game.entitled(play.config, seat, owner)]


def _compare(play: Playthrough, owner: Seat, viewers: Sequence[Seat | None]) -> bool:
    """Returns whether there was another scenario to compare with."""
    game = play.game
    scenario = game.redraw(play.config, play.scenario, owner, play.rng(f"redraw {owner}"))
    if encode(scenario) == play.stored_scenario:
        return False
    # The same moves are played in the other scenario for as long as they fit it.
    twin = game.start(play.config, scenario)
    for number, phase in enumerate(play.phases, 1):
        if game.outcome(twin) is not None:
            break
        shown = play.show(twin)
        for name in map(view_of, viewers):
            if shown[name] != phase.shown[name]:
                raise BrokenPromise(
                    f"in phase {number}, redrawing the secrets of {owner} changes {name} at "
                    f"{first_difference(phase.shown[name], shown[name])}"
                )
        if tuple(game.to_move(twin)) != tuple(phase.moves):
            break
        if any(play.objection(game.view(twin, seat), move) for seat, move in phase.moves.items()):
            break
        twin = game.step(twin, phase.moves)
    return True


def _hooks_work(playthroughs: Sequence[Playthrough]) -> None:
    """What a game offers besides its rules. The defaults all pass."""
    game = playthroughs[0].game
    if game.renderer and not game.renderer.is_file():
        raise BrokenPromise(f"the renderer {game.renderer} is missing")
    if game.starter and not any(game.starter.glob("*/*.in")):
        raise BrokenPromise(f"the starter {game.starter} has no files like python/bot.py.in")
    for play in playthroughs:
        _check_most_turns(play)
        _check_changes(play)
    for play in playthroughs[:_MATCHES_FOR_SLOW_HOOKS]:
        _check_narrator(play)
        _check_prompter(play)
        _check_encoding(play)
        _check_debrief(play)


def _check_most_turns(play: Playthrough) -> None:
    most = play.game.most_turns(play.config)
    for seat, turns in Counter(seat for phase in play.phases for seat in phase.moves).items():
        if most is not None and turns > most:
            raise BrokenPromise(f"most_turns is {most}, but {seat} had {turns} turns")


def _check_changes(play: Playthrough) -> None:
    earlier: dict[str, Any] = {}
    for number, seat, view, _ in play.turns():
        if seat in earlier and (changes := play.game.changes(view, earlier[seat])) is not None:
            before, changed = msgspec.json.decode(encode([earlier[seat], changes]))
            if "history" in changed:
                changed["history"] = before["history"] + changed["history"]
            if (rebuilt := encode(before | changed)) != encode(view):
                place = first_difference(rebuilt, encode(view))
                raise BrokenPromise(f"in phase {number}, changes gives {seat} a wrong view at {place}")
        earlier[seat] = view


def _check_narrator(play: Playthrough) -> None:
    public = play.game.public(play.final_state)
    revealed = MatchRecord(
        id="check.0",
        tournament="check",
        game=play.game.name,
        seats={seat: f"bot {seat}" for seat in play.seats},
        setup=public.setup,
        history=public.history,
        turns=[TurnRecord(seat, 0) for phase in play.phases for seat in phase.moves],
        ending=play.outcome.ending,
        scores=dict(play.outcome.scores),
        scenario=play.scenario,
        stage=0,
        repeat=0,
        dealt_at=0,
    )
    as_sent = retyped(revealed, MatchRecord)
    for record in (revealed, as_sent, msgspec.structs.replace(as_sent, scenario=None)):
        narrator = play.game.narrator(record)
        encode([*narrator.setup(), *narrator.play(), *narrator.result()])
        if (told := len(list(narrator.moves()))) != len(record.history):
            raise BrokenPromise(f"the narrator tells {told} moves of a history of {len(record.history)}")


def _check_prompter(play: Playthrough) -> None:
    prompter = play.game.prompter(play.game.describe(play.config), play.game.move_type)
    for number, seat, view, _ in play.turns():
        texts = prompter.briefing(view, seat), prompter.turn(view), prompter.turn(view, with_messages=False)
        if not all(texts):
            raise BrokenPromise(f"in phase {number}, the prompter tells {seat} nothing")
        if prompter.schema(view).get("type") != "object":
            raise BrokenPromise(f"in phase {number}, the prompter's schema is not that of an object")


def _check_debrief(play: Playthrough) -> None:
    stakes = play.game.debrief_stakes(play.final_state)
    proposals = play.game.debrief_proposals(play.final_state)
    if stakes is None:
        return
    encode((stakes, proposals))
    joint = fsum(play.outcome.scores.values())
    if joint > stakes.best_joint and not isclose(joint, stakes.best_joint):
        raise BrokenPromise(f"best_joint is {stakes.best_joint}, but a match's scores add up to {joint}")
    for issue, option in (term for proposal in proposals for term in proposal.terms.items()):
        if option not in stakes.issues.get(issue, ()):
            raise BrokenPromise(
                f"a proposal has {option!r} for {issue!r}, which debrief_stakes does not list"
            )


def _check_encoding(play: Playthrough) -> None:
    try:
        encoding = play.game.encoding(play.config, None)
    except ValueError:
        # The game says that these rules can't be encoded.
        return
    if encoding is None:
        return
    rng = play.rng("actions")
    for number, seat, view, _ in play.turns():
        observation: Any = encoding.observe(view)
        if len(observation) != encoding.features or not all(map(isfinite, observation)):
            raise BrokenPromise(f"in phase {number}, observe must give {encoding.features} finite numbers")
        mask = encoding.mask(view)
        if len(mask) != encoding.actions or not any(mask):
            raise BrokenPromise(f"in phase {number}, mask must allow some of {encoding.actions} actions")
        action = rng.choice([action for action, allowed in enumerate(mask) if allowed])
        if objection := play.objection(view, encoding.move(view, action)):
            raise BrokenPromise(f"in phase {number}, mask allows {seat} action {action}, but: {objection}")
