"""What `--save` writes: one entrant's games, as a view of the record. These types are a stored format."""

import zlib
from statistics import fmean
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from parley_arena.results.caveats import let_down, not_a_result
from parley_arena.results.match import Side
from parley_arena.results.record import Results
from parley_bots.llm import Usage
from parley_games.split import SPLIT
from parley_games.split.drawing import SplitScenario
from parley_protocol.narration import retyped
from parley_protocol.records import Ending, Fault, MatchRecord
from parley_protocol.split import Action, Bundle, SplitEntry, rest
from parley_protocol.usage import UsageTally, UsageTotal
from parley_server.export.lines import Asked, LocalRun, ModelPlayer

VERSION = 2

G = TypeVar("G")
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


class Run(Struct, Generic[G], kw_only=True):
    """It is the same in every version, but for the type of its games."""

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
    handed_in: list[str] = []
    """Those whose notes and prompts stay out of a report."""
    usage: Usage | None = None
    """Of every seat."""
    stopped: str | None = None
    """Why the run ended before its last game."""
    luck_varies: bool = False
    """On fixed scenarios, each repeat gave the bots other luck."""
    games: list[G]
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


class HarnessGame(Struct, kw_only=True):
    """A game as the Negotiation Challenge's harness saves it, which was also version 1 of ours."""

    scenario_seed: int
    deal_reached: bool
    final_round: int
    user_score: Score | None
    baseline_score: Score | None
    turns: list[HarnessTurn]
    pool: dict[str, Annotated[int, Meta(ge=1, le=1_000)]]
    valuations_user: dict[str, int | float]
    valuations_baseline: dict[str, int | float]
    user_role: HarnessSeat
    number: int | None = None
    ending: Ending | None = None
    forfeited: list[HarnessSeat] = []


def encoded_run(results: Results, name: str) -> bytes:
    games = [_game(side) for side in results.sides[name]]
    local = results.header.run or LocalRun(entrants={}, luck_varies=False)
    met = {name, *(each for game in games for each in game.match.seats.values())}
    players = {each: model for each, model in results.models.items() if each in met}
    run = Run(
        prompt=players[name].strategy if name in players else "",
        seed=results.seed,
        elapsed=local.elapsed,
        version=VERSION,
        name=name,
        against=", ".join(dict.fromkeys(game.against for game in games)),
        rule_set=results.info.game or None,
        rules=results.info.settings.rules,
        fixed_scenarios=results.sampling.fixed_scenarios,
        move_seconds=results.info.settings.move_seconds,
        players=players,
        handed_in=sorted(results.handed_in & met),
        stopped=local.stopped,
        luck_varies=local.luck_varies,
        games=[_harness_fields(game) | asdict(game) for game in games],
        stats=_stats(results, name),
    )
    if first := players.get(name) or next(iter(players.values()), None):
        run.provider, run.model, run.thinking = first.provider, first.model, first.thinking
        run.usage = Usage.of((turn for game in games for turn in game.match.turns), local.retries)
    return msgspec.json.format(msgspec.json.encode(run)) + b"\n"


def _game(side: Side) -> Game:
    match, seat, against = side.match, side.seat, side.opponent
    record, roles = match.record, match.results.info.seats
    seats = [each for each in roles if roles[each] == roles[seat]]
    theirs = (each.score for each in match.sides() if each.name == against and each.seat != seat)
    counted = [score for score in theirs if score is not None]
    return Game(
        number=record.repeat * len(seats) + seats.index(seat),
        against=against,
        user_role=seat,
        user_score=side.score,
        baseline_score=fmean(counted) if counted else None,
        deal_reached=record.ending == "deal",
        pareto_optimal=match.behaviour.joint.pareto_optimal,
        welfare=match.behaviour.joint.efficiency,
        match=record,
        moves=match.moves,
        prompts=match.line.prompts,
    )


def _stats(results: Results, name: str) -> Stats:
    lines = [side.match.line for side in results.sides[name]]
    failure = not_a_result(let_down(lines), lines)
    figures: dict[str, Any] = {}
    if not failure and (row := next((row for row in results.standings if row.name == name), None)):
        (figures,) = results.rows_of(row)
        figures |= {"pareto_efficiency": figures["pareto_optimal"], "welfare": figures["efficiency"]}
        figures["plain_mean"] = row.plain_mean
    figures |= {"games_played": len(lines), "deals_reached": sum(line.ending == "deal" for line in lines)}
    figures |= {"usage": UsageTally.of(results.turns_of(name)).total, "not_a_result": failure}
    return Stats(**{field: figures[field] for field in Stats.__struct_fields__ if field in figures})


def _harness_fields(game: Game) -> dict[str, Any]:
    """A game of `split` also has the fields of the Negotiation Challenge's harness."""
    if (record := game.match).game != SPLIT.name:
        return {}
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
