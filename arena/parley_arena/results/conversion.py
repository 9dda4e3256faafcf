"""The Negotiation Challenge harness's format, which was also version 1 of ours. It knows only `split`."""

import zlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from parley_arena.results.saved_run import Game, Heading, Run, Score
from parley_arena.workbench.games import game_of
from parley_games.split import CHALLENGE, OVERTIME, SPLIT
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol import IllegalMove
from parley_protocol.records import Ending, Fault, MatchRecord, TurnRecord
from parley_protocol.split import Action, Bundle, SplitMove, SplitRules, rest

GAME = SPLIT.name
RULE_SET = "overtime"
"""The harness's current rules."""

_Seat = Literal["A", "B"]
_OTHER_SEAT = {"A": "B", "B": "A"}
_ROUNDING = 0.000_501
"""A score may be saved to as few as three places."""


class _Shares(Struct):
    my_share: Bundle
    their_share: Bundle


class _Turn(Struct, kw_only=True):
    round: int
    player: _Seat
    action: Action
    message: str | None = None
    reasoning: str | None = None
    offer: _Shares | None = None
    fault: Fault | None = None
    """Set if the referee moved for the player. `reasoning` then holds the cause."""
    ms: int = 0


class _Game(Struct, kw_only=True):
    scenario_seed: int
    deal_reached: bool
    final_round: int
    user_score: Score | None
    baseline_score: Score | None
    turns: list[_Turn]
    pool: dict[str, Annotated[int, Meta(ge=1, le=1_000)]]
    valuations_user: dict[str, int | float]
    valuations_baseline: dict[str, int | float]
    user_role: _Seat
    number: int | None = None
    ending: Ending | None = None
    forfeited: list[_Seat] = []


class _File(Heading, kw_only=True):
    games: list[_Game]


def fields_of(game: Game) -> dict[str, Any]:
    """What a game of `split` that was just played is saved with, besides our own fields."""
    record = game.match
    scenario: SplitScenario = record.scenario
    turns = [
        _Turn(
            round=index // 2 + 1,
            player=entry.seat,
            action=entry.action,
            message=entry.message,
            reasoning=turn.note or turn.detail,
            offer=entry.keep and _Shares(entry.keep, rest(scenario.pool, entry.keep)),
            fault=turn.fault,
            ms=turn.ms,
        )
        for index, (entry, turn) in enumerate(zip(record.history, record.turns, strict=True))
    ]
    return {
        "scenario_seed": zlib.crc32(msgspec.json.encode(scenario)) >> 1,
        "final_round": turns[-1].round if turns else 0,
        "turns": turns,
        "pool": scenario.pool,
        "valuations_user": scenario.values[game.user_role],
        "valuations_baseline": scenario.values[_OTHER_SEAT[game.user_role]],
        "ending": record.ending,
        "forfeited": record.forfeited,
    }


def read(text: str) -> Run:
    """Raises `msgspec.DecodeError`, or `ValueError` for a game that does not hold together."""
    file = msgspec.json.decode(text, type=_File, strict=False)
    if not file.version:
        # As the harness numbers them. It saves them in another order, and without its rules.
        file.games.sort(key=lambda game: game.scenario_seed)
        if any(game.final_round > CHALLENGE.config.rounds for game in file.games):
            file.rule_set, file.rules = RULE_SET, msgspec.to_builtins(OVERTIME.config)
    rules = msgspec.convert(file.rules, SplitRules, strict=False)
    games = []
    for index, game in enumerate(file.games):
        try:
            games.append(_converted(game, index, file, rules))
        except ValueError as error:
            raise ValueError(f"game {index}: {error}") from None
    return Run(**{name: getattr(file, name) for name in Heading.__struct_fields__}, games=games)


def _converted(game: _Game, index: int, file: _File, rules: SplitRules) -> Game:
    mine, theirs = game.user_role, _OTHER_SEAT[game.user_role]
    values = {mine: game.valuations_user, theirs: game.valuations_baseline}
    # The deadline isn't recorded, but a game that ended with no deal has shown it.
    last_round = None if game.deal_reached or game.forfeited else game.final_round
    scenario = SplitScenario(game.pool, dict(sorted(values.items())), last_round=last_round)
    state = SPLIT.start(SPLIT.adopt(rules, scenario), scenario)
    moves = [
        SplitMove(turn.action, turn.offer.my_share if turn.offer else None, turn.message)
        for turn in game.turns
    ]
    for turn, move in zip(game.turns, moves, strict=True):
        if move.action == "propose":
            try:
                SPLIT.check(SPLIT.view(state, turn.player), SPLIT.mute(move))
            except IllegalMove as error:
                raise ValueError(f"round {turn.round}: {error}") from None
        state = SPLIT.step(state, {turn.player: move})
    if game.ending in (None, "deal", "no_deal"):
        _check_result(game, state)
    public = SPLIT.public(state)
    record = MatchRecord(
        id=str(index),
        tournament="",
        game=GAME,
        seats=dict(sorted({mine: file.name, theirs: file.against}.items())),
        setup=public.setup,
        history=public.history,
        turns=[
            TurnRecord(turn.player, turn.ms, turn.fault, detail=turn.reasoning)
            if turn.fault
            else TurnRecord(turn.player, turn.ms, note=turn.reasoning)
            for turn in game.turns
        ],
        ending=game.ending or ("deal" if game.deal_reached else "no_deal"),
        scores={mine: game.user_score, theirs: game.baseline_score},
        scenario=scenario,
        stage=0,
        repeat=0,
        dealt_at=0,
        forfeited=list(game.forfeited),
    )
    analysis = SPLIT.analyse(state) if game.deal_reached else None
    return game_of(record, moves, analysis, seat=mine, against=file.against, number=game.number)


def _check_result(game: _Game, state: SplitState) -> None:
    deal = state.deal if state.history and state.history[-1].seat != state.proposer else None
    if game.deal_reached != bool(deal):
        claim, fact = ("true", "no deal") if game.deal_reached else ("false", "a deal")
        raise ValueError(f"deal_reached is {claim}, but its moves end in {fact}")
    for field, seat, saved in (
        ("user_score", game.user_role, game.user_score),
        ("baseline_score", _OTHER_SEAT[game.user_role], game.baseline_score),
    ):
        earned = state.score(seat, deal[seat]) if deal else state.no_deal
        if saved is None or abs(saved - earned) > _ROUNDING:
            raise ValueError(
                f"{field} is {'null' if saved is None else saved}, but its moves give {earned:.4g}"
            )
