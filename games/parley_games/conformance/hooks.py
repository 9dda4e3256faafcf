"""Checks of what a game offers besides its rules. The defaults pass them all."""

from collections import Counter
from collections.abc import Sequence
from math import fsum, isclose, isfinite
from typing import Any

import msgspec

from parley_games.conformance.playthrough import BrokenPromise, Playthrough, encode, first_difference
from parley_protocol.records import MatchRecord, TurnRecord

_MATCHES_CHECKED = 10


def hooks_work(playthroughs: Sequence[Playthrough]) -> None:
    game = playthroughs[0].game
    if game.renderer and not game.renderer.is_file():
        raise BrokenPromise(f"the renderer {game.renderer} is missing")
    if game.starter and not any(game.starter.glob("*/*.in")):
        raise BrokenPromise(f"the starter {game.starter} has no files like python/bot.py.in")
    for play in playthroughs:
        _check_most_turns(play)
        _check_changes(play)
    for play in playthroughs[:_MATCHES_CHECKED]:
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
    as_sent = msgspec.json.decode(encode(revealed), type=MatchRecord)
    for record in (revealed, as_sent, msgspec.structs.replace(as_sent, scenario=None)):
        narrator = play.game.narrator(record)
        encode([*narrator.setup(), *narrator.play(), *narrator.result()])
        if (told := len(list(narrator.moves()))) != len(record.history):
            raise BrokenPromise(f"the narrator tells {told} moves of a history of {len(record.history)}")


def _check_prompter(play: Playthrough) -> None:
    prompter = play.game.prompter(play.game.describe(play.config), play.game.move_type)
    for number, seat, view, _ in play.turns():
        if not (
            prompter.briefing(view, seat) and prompter.turn(view) and prompter.turn(view, with_messages=False)
        ):
            raise BrokenPromise(f"in phase {number}, the prompter tells {seat} nothing")
        if prompter.schema(view).get("type") != "object":
            raise BrokenPromise(f"in phase {number}, the prompter's schema is not that of an object")


def _check_debrief(play: Playthrough) -> None:
    stakes, proposals = (
        play.game.debrief_stakes(play.final_state),
        play.game.debrief_proposals(play.final_state),
    )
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
