"""From the referee's match records to saved games, and back."""

import zlib

import msgspec

from parley_arena.workbench.saved import Game, Run, SavedTurn, Seat, Shares
from parley_games.split import SPLIT
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol import IllegalMove
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.split import SplitMove, SplitRules, rest

# A scenario derives from the seed and the players' names, so every run plays under the same two.
USER, OPPONENT = "user", "opponent"
_SEATS: tuple[Seat, Seat] = ("A", "B")
_OTHER_SEAT = {"A": "B", "B": "A"}


def to_game(record: MatchRecord) -> Game:
    assert record.scores
    scenario: SplitScenario = record.scenario
    opens = record.seats["A"] == USER
    mine, theirs = _SEATS if opens else _SEATS[::-1]
    turns = [
        SavedTurn(
            round=index // 2 + 1,
            player=entry.seat,
            action=entry.action,
            message=entry.message,
            reasoning=turn.note or turn.detail,
            offer=entry.keep and Shares(entry.keep, rest(scenario.pool, entry.keep)),
            fault=turn.fault,
            ms=turn.ms,
        )
        for index, (entry, turn) in enumerate(zip(record.history, record.turns, strict=True))
    ]
    return Game(
        scenario_seed=zlib.crc32(msgspec.json.encode(scenario)) >> 1,
        deal_reached=record.ending == "deal",
        final_round=turns[-1].round if turns else 0,
        user_score=record.scores[mine],
        baseline_score=record.scores[theirs],
        turns=turns,
        pool=scenario.pool,
        valuations_user=scenario.values[mine],
        valuations_baseline=scenario.values[theirs],
        user_role=mine,
        number=2 * record.repeat + (not opens),
        ending=record.ending,
        forfeited=[seat for seat in _SEATS if seat in record.forfeited],
    )


def final_state(game: Game, rules: SplitRules) -> SplitState:
    """Raises `ValueError` if the game does not hold together."""
    values = {game.user_role: game.valuations_user, _OTHER_SEAT[game.user_role]: game.valuations_baseline}
    # The harness doesn't record its deadline, but a game that ended with no deal has shown it.
    last_round = None if game.deal_reached or game.forfeited else game.final_round
    scenario = SplitScenario(game.pool, dict(sorted(values.items())), last_round=last_round)
    state = SPLIT.start(SPLIT.adopt(rules, scenario), scenario)
    for turn in game.turns:
        move = SplitMove(turn.action, turn.offer.my_share if turn.offer else None, turn.message)
        if move.action == "propose":
            try:
                SPLIT.check(SPLIT.view(state, turn.player), SPLIT.mute(move))
            except IllegalMove as error:
                raise ValueError(f"round {turn.round}: {error}") from None
        state = SPLIT.step(state, {turn.player: move})
    return state


def to_record(game: Game, run: Run) -> MatchRecord:
    state = final_state(game, run.rules)
    public, theirs = SPLIT.public(state), _OTHER_SEAT[game.user_role]
    return MatchRecord(
        id="",
        tournament="",
        game=SPLIT.name,
        seats=dict(sorted({game.user_role: run.name, theirs: run.against}.items())),
        setup=public.setup,
        history=public.history,
        turns=[
            TurnRecord(turn.player, turn.ms, turn.fault, detail=turn.reasoning)
            if turn.fault
            else TurnRecord(turn.player, turn.ms, note=turn.reasoning)
            for turn in game.turns
        ],
        ending=game.ending or ("deal" if game.deal_reached else "no_deal"),
        scores={game.user_role: game.user_score, theirs: game.baseline_score},
        scenario=state.scenario,
        stage=0,
        repeat=0,
        dealt_at=0,
        forfeited=list(game.forfeited),
    )
