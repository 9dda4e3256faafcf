"""What `--save` writes: one entrant's games, as a view of the record. These types are a stored format."""

import zlib
from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from parley_arena.results.caveats import let_down, not_a_result
from parley_arena.results.record import Match, Results
from parley_arena.results.rows import entrant_rows
from parley_bots.llm import Usage
from parley_games.split import SPLIT
from parley_games.split.drawing import SplitScenario
from parley_protocol.narration import retyped
from parley_protocol.records import Fault, MatchRecord
from parley_protocol.split import Action, Bundle, SplitEntry, rest
from parley_protocol.usage import UsageTally, UsageTotal
from parley_server.export.lines import Asked, ModelPlayer

VERSION = 2

Score = Annotated[float, Meta(ge=-1e18, le=1e18)]


class Game(Struct, kw_only=True):
    number: int | None = None
    """Its place among the games that were planned against its opponent, from 0. It fixes the scenario."""
    against: str
    user_role: str
    """The strategy's seat."""
    user_score: Score | None
    """Null if another seat forfeited."""
    baseline_score: Score | None
    """The opponent's; the mean, if it had several seats."""
    deal_reached: bool
    pareto_optimal: bool | None = None
    welfare: float | None = None
    """What the deal gave all sides together, as a share of the most possible."""
    match: MatchRecord
    moves: list[Any]
    """One for each of the match's turns."""
    prompts: list[Asked] = []


class Stats(Struct, kw_only=True):
    mean: float | None = None
    plain_mean: float | None = None
    """Before any correction for the opponents met."""
    median: float | None = None
    min: float | None = None
    max: float | None = None
    std: float | None = None
    deals_reached: int = 0
    games_played: int = 0
    deal_rate: float | None = None
    low: float | None = None
    """With `high`, the 95% interval of the mean."""
    high: float | None = None
    pareto_efficiency: float | None = None
    """The share of deals that could not have been better for one side at no cost to another."""
    welfare: float | None = None
    usage: UsageTotal | None = None
    """Of the strategy's own moves."""
    not_a_result: str | None = None
    """If this is set, it says why the figures of the scores are null."""


class Heading(Struct, kw_only=True):
    """All of a run but its games, which is the same in every version."""

    prompt: str
    provider: str = "none"
    seed: int | None = None
    elapsed: float = 0
    version: int = 0
    """0 for a file of the Negotiation Challenge's harness."""
    name: str = "user"
    against: str = "baseline"
    rule_set: str | None = None
    rules: dict[str, Any] = {}
    fixed_scenarios: int = 0
    """How many scenarios the games went through; 0 if each drew its own."""
    move_seconds: float | None = None
    model: str | None = None
    thinking: str | None = None
    players: dict[str, ModelPlayer] = {}
    """By name, those that were prompts."""
    usage: Usage | None = None
    """Of every seat."""
    stopped: str | None = None
    """Why the run ended before its last game."""
    luck_varies: bool = False
    """On fixed scenarios, each repeat gave the bots other luck."""


class Run(Heading, kw_only=True):
    games: list[Game]
    stats: Stats = msgspec.field(default_factory=Stats)


HarnessSeat = Literal["A", "B"]


OTHER_SEAT = {"A": "B", "B": "A"}


class HarnessShares(Struct):
    my_share: Bundle
    their_share: Bundle


class HarnessTurn(Struct, kw_only=True):
    round: int
    player: HarnessSeat
    action: Action
    message: str | None = None
    reasoning: str | None = None
    offer: HarnessShares | None = None
    fault: Fault | None = None
    """Set if the referee moved for the player. `reasoning` then holds the cause."""
    ms: int = 0


def _saved_run(results: Results, name: str) -> Run:
    games, header = [_game(match, seat, results) for match, seat in results.games_of(name)], results.header
    met = {name, *(each for game in games for each in game.match.seats.values())}
    players = {each: origin.model for each, origin in results.origins.items() if origin.model and each in met}
    run = Run(
        prompt=players[name].strategy if name in players else "",
        seed=results.seed,
        elapsed=header.run.elapsed if header.run else 0,
        version=VERSION,
        name=name,
        against=", ".join(dict.fromkeys(game.against for game in games)),
        rule_set=results.info.game or None,
        rules=results.info.settings.rules,
        fixed_scenarios=results.sampling.fixed_scenarios,
        move_seconds=results.info.settings.move_seconds,
        players=players,
        stopped=results.stopped,
        luck_varies=bool(header.run and header.run.luck_varies),
        games=games,
        stats=_stats(results, name, games),
    )
    if first := players.get(name) or next(iter(players.values()), None):
        run.provider, run.model, run.thinking = first.provider, first.model, first.thinking
        turns = (turn for game in games for turn in game.match.turns)
        run.usage = Usage.of(turns, header.run.retries if header.run else 0)
    return run


def encoded_run(results: Results, name: str) -> bytes:
    run = _saved_run(results, name)
    games = [
        _harness_fields(game) | asdict(game) if game.match.game == SPLIT.name else game for game in run.games
    ]
    return msgspec.json.format(msgspec.json.encode(asdict(run) | {"games": games})) + b"\n"


def _game(match: Match, seat: str, results: Results) -> Game:
    record, roles = match.record, results.info.seats
    against, seats = match.opponent_of(seat), [each for each in roles if roles[each] == roles[seat]]
    theirs = [
        match.scores.get(other) for other, name in record.seats.items() if name == against and other != seat
    ]
    counted = [score for score in theirs if score is not None]
    return Game(
        number=record.repeat * len(seats) + seats.index(seat),
        against=against,
        user_role=seat,
        user_score=match.scores.get(seat),
        baseline_score=fmean(counted) if counted else None,
        deal_reached=record.ending == "deal",
        pareto_optimal=match.behaviour.joint.pareto_optimal,
        welfare=match.behaviour.joint.efficiency,
        match=record,
        moves=match.moves,
        prompts=match.line.prompts,
    )


def _stats(results: Results, name: str, games: Sequence[Game]) -> Stats:
    lines = [match.line for match, _ in results.games_of(name)]
    own_turns = (turn for game in games for turn in game.match.turns if turn.seat == game.user_role)
    stats = Stats(
        games_played=len(games),
        deals_reached=sum(game.deal_reached for game in games),
        usage=UsageTally.of(own_turns).total,
        not_a_result=not_a_result(let_down(lines), lines),
    )
    row = next((row for row in results.standings if row.name == name), None)
    if stats.not_a_result or row is None:
        return stats
    (figures,) = entrant_rows(results, row, None)
    return replace(
        stats,
        **{
            name: figures[name]
            for name in ("mean", "median", "min", "max", "std", "deal_rate", "low", "high")
        },
        plain_mean=row.plain_mean,
        pareto_efficiency=figures["pareto_optimal"],
        welfare=figures["efficiency"],
    )


def _harness_fields(game: Game) -> dict[str, Any]:
    """A game of `split` also has the fields of the Negotiation Challenge's harness."""
    record = game.match
    scenario, history = retyped(record.scenario, SplitScenario), retyped(record.history, list[SplitEntry])
    turns = [
        HarnessTurn(
            round=index // 2 + 1,
            player=entry.seat,
            action=entry.action,
            message=entry.message,
            reasoning=turn.note or turn.detail,
            offer=entry.keep and HarnessShares(entry.keep, rest(scenario.pool, entry.keep)),
            fault=turn.fault,
            ms=turn.ms,
        )
        for index, (entry, turn) in enumerate(zip(history, record.turns, strict=True))
    ]
    return {
        "scenario_seed": zlib.crc32(msgspec.json.encode(scenario)) >> 1,
        "final_round": turns[-1].round if turns else 0,
        "turns": turns,
        "pool": scenario.pool,
        "valuations_user": scenario.values[game.user_role],
        "valuations_baseline": scenario.values[OTHER_SEAT[game.user_role]],
        "ending": record.ending,
        "forfeited": record.forfeited,
    }
