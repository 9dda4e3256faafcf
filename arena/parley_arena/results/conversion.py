"""Turning saved runs, the Challenge's files and `--json` into the record, as they are read."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import asdict, replace

from parley_arena.entrants.models import MODEL_MOVE_SECONDS
from parley_arena.results.record import Results
from parley_arena.results.saved_run import OTHER_SEAT, VERSION, Game, HarnessGame, Run
from parley_games.split import CHALLENGE, OVERTIME, SPLIT
from parley_games.split.drawing import SplitScenario
from parley_games.split.state import SplitState
from parley_protocol import PARTY, IllegalMove
from parley_protocol.errors import Refusal
from parley_protocol.helpers.stats import interval
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.scenario_sets import as_setting
from parley_protocol.split import SplitMove, SplitRules
from parley_protocol.tournaments import Settings, Standing, TournamentInfo
from parley_protocol.usage import UsageTally
from parley_server.export.lines import Asked, Header, Interruption, LocalRun, MatchLine, ModelPlayer, Origin
from parley_server.referee.scheduling.formats import COMPARISON
from parley_server.referee.standings.scoreboard import standing_of
from parley_server.referee.standings.tally import Tally
from parley_server.referee.state import RANKING_VERSION
from parley_server.referee.storage.migrations import cause_in

G = TypeVar("G")

SAVED_RUN = "run"
"""The id of the results that a saved run gives."""

_ROUNDING = 0.000_501
"""A score may be saved to as few as three places."""


class _Printed(TournamentInfo, kw_only=True):
    """What `--json` prints."""

    matches: list[MatchRecord]
    moves: dict[str, list[Any]]
    seed: int | None
    fixed_scenarios: int | None = None
    players: dict[str, ModelPlayer] = field(default_factory=dict)
    prompts: dict[str, list[Asked]] = field(default_factory=dict)
    left_out: dict[str, str] | None = None
    handed_in: list[str] | None = None


class _Outline(Struct):
    """Enough of a JSON file to tell what it is."""

    version: int = 0
    games: Raw = Raw()
    matches: Raw = Raw()


def converted(text: str, source: str) -> Results:
    """Raises `Refusal`."""
    try:
        outline = msgspec.json.decode(text, type=_Outline, strict=False)
        if outline.matches:
            return _from_printed(msgspec.json.decode(text, type=_Printed))
        if outline.version > VERSION:
            raise Refusal(
                "bad_file", f"{source} has format version {outline.version}; upgrade Parley to read it"
            )
        if outline.version < VERSION:
            return _from_harness(msgspec.json.decode(text, type=Run[HarnessGame], strict=False))
        run = msgspec.json.decode(text, type=Run[Game], strict=False)
        most_games = max(Counter(game.against for game in run.games).values(), default=1)
        return _from_run(run, _lines_of(run.games, _saved_line), most_games)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(
            "bad_file", f"{source} is not a saved run, an export or what --json prints: {error}"
        ) from None
    except (ValueError, ArithmeticError) as error:
        raise Refusal("bad_file", f"{source}, {error}") from None


def _from_printed(printed: _Printed) -> Results:
    info = TournamentInfo(**{name: getattr(printed, name) for name in TournamentInfo.__struct_fields__})
    for row in info.standings:
        row.plain_mean = None if row.mean is None else row.mean - row.correction
    lines = [
        _line(each, printed.moves.get(each.id, []), printed.prompts.get(each.id, []))
        for each in printed.matches
    ]
    handed_in = printed.handed_in
    if handed_in is None:
        # An older file has `left_out` if any entry was handed in, and doesn't say which.
        handed_in = [] if printed.left_out is None else info.entrants
    count = printed.fixed_scenarios
    if count is None:
        count = len({msgspec.json.encode(line.scenario) for line in lines if info.repeats_scenarios})
    run = LocalRun(entrants=_origins(printed.players, handed_in), luck_varies=info.repeats_scenarios)
    return _results(info, lines, printed.seed, run, count)


def _from_run(run: Run[Any], lines: list[MatchLine], matches_per_pair: int) -> Results:
    """An older file has its intervals worked out afresh."""
    seats = dict.fromkeys(lines[0].seats if lines else (), PARTY)
    if any(line.seats.keys() != seats.keys() for line in lines):
        raise ValueError("its games have different seats")
    names = list(dict.fromkeys([run.name, *(name for line in lines for name in line.seats.values())]))
    settings = Settings(
        id=SAVED_RUN,
        game=run.rule_set or "",
        rules=run.rules,
        format=COMPARISON,
        challengers=[run.name],
        matches_per_pair=matches_per_pair,
        move_seconds=run.move_seconds or MODEL_MOVE_SECONDS,
    )
    info = TournamentInfo(
        id=settings.id,
        title="",
        kind="tournament",
        game=settings.game,
        format=COMPARISON,
        status="running" if run.stopped else "finished",
        entrant_count=len(names),
        played=len(lines),
        scheduled=len(lines),
        created_at=0,
        entrants=names,
        standings=[_standing(name, lines) for name in names],
        connected=[],
        disqualified=[],
        live=0,
        stage="main",
        endless=False,
        settings=settings,
        secret_hash="",
        secret=None,
        muted=[],
        started_at=None,
        finished_at=None,
        seconds_left=None,
        warnings=[],
        seats=seats,
        repeats_scenarios=run.fixed_scenarios > 0,
    )
    local = LocalRun(
        entrants=_origins(_players_of(run), run.handed_in),
        stopped=run.stopped,
        elapsed=run.elapsed,
        retries=run.usage.retries if run.usage else 0,
        luck_varies=run.luck_varies,
    )
    # The harness draws other scenarios and other luck from its seed.
    results = _results(info, lines, run.seed if run.version else None, local, run.fixed_scenarios)
    (row,), stats = results.standings, run.stats
    if stats.plain_mean is not None and stats.mean is not None:
        # One entrant's games settle neither its correction nor which scenarios it shared.
        row.mean, row.plain_mean, row.low, row.high = stats.mean, stats.plain_mean, stats.low, stats.high
        row.correction = stats.mean - stats.plain_mean
    elif spread := results.sampling.spread(results.counted[run.name]):
        row.low, row.high = interval(row.mean, spread.margin)
    return results


def _origins(models: dict[str, ModelPlayer], handed_in: list[str]) -> dict[str, Origin]:
    names = (*models, *handed_in)
    return {name: Origin(model=models.get(name), is_handed_in=name in handed_in) for name in names}


def _players_of(run: Run[Any]) -> dict[str, ModelPlayer]:
    """Before version 2, only the strategy's own prompt and model were saved."""
    if run.players or not run.prompt:
        return run.players
    known: dict[str, Any] = {"strategy": run.prompt, "provider": run.provider, "model": run.model or ""}
    return {
        run.name: ModelPlayer(
            **known, thinking=run.thinking, temperature=None, max_tokens=0, price=None, as_harness=False
        )
    }


def _results(
    info: TournamentInfo, lines: list[MatchLine], seed: int | None, run: LocalRun, fixed_scenarios: int
) -> Results:
    met = {line.repeat % fixed_scenarios: line.scenario for line in lines if fixed_scenarios > 0}
    header = Header(
        version=0,
        tournament=info,
        roles=dict.fromkeys(info.entrants, PARTY) | {row.name: row.role for row in info.standings},
        fillers={},
        finalists=[row.name for row in info.standings if row.finalist],
        fixed_scenario=info.repeats_scenarios,
        scenario=as_setting(list(met.values())) if met else None,
        in_play=[],
        audit=[],
        seed=seed,
        ranking_version=RANKING_VERSION,
        run=run,
    )
    return Results(header, lambda: lines)


def _line(record: MatchRecord, moves: list[Any], prompts: list[Asked]) -> MatchLine:
    cut = (
        Interruption("void", record.reason, [], cause_in(record.reason)) if record.ending == "void" else None
    )
    return MatchLine(**asdict(record), moves=moves, interruption=cut, prompts=prompts)


def _standing(name: str, lines: Iterable[MatchLine]) -> Standing:
    total = Tally()
    seated = [(line, seat) for line in lines for seat, each in line.seats.items() if each == name]
    for line, seat in seated:
        turns = [turn for turn in line.turns if turn.seat == seat]
        faults = sum(turn.fault is not None for turn in turns)
        tally = Tally.of_match(
            (line.scores or {}).get(seat), line.ending == "deal", seat in line.forfeited, faults
        )
        total.add(replace(tally, usage=UsageTally.of(turns)))
    return replace(standing_of(name, PARTY, total), usage=total.usage.total if total.usage else None)


def _lines_of(games: Iterable[G], convert: Callable[[G, int], MatchLine]) -> list[MatchLine]:
    """Games go by their places in the file."""
    lines = []
    for index, game in enumerate(games):
        try:
            lines.append(convert(game, index))
        except ValueError as error:
            raise ValueError(f"game {index}: {error}") from None
    return lines


def _saved_line(game: Game, index: int) -> MatchLine:
    record = replace(game.match, id=f"{SAVED_RUN}.{index}")
    if unknown := {game.user_role, *(turn.seat for turn in record.turns)} - record.seats.keys():
        raise ValueError(f"there is no seat {min(unknown)!r}")
    if (record.scores or {}).get(game.user_role) != game.user_score:
        raise ValueError("user_score is not the score that its match has")
    if any(not 0 <= asked.turn < len(record.turns) for asked in game.prompts):
        raise ValueError("it has a prompt for a turn that was not played")
    return _line(record, game.moves, game.prompts)


def _from_harness(file: Run[HarnessGame]) -> Results:
    if not file.version:
        # As the harness numbers them. It saves them in another order, and without its rules.
        file.games.sort(key=lambda game: game.scenario_seed)
        if any(game.final_round > CHALLENGE.config.rounds for game in file.games):
            file.rule_set, file.rules = "overtime", msgspec.to_builtins(OVERTIME.config)
    rules = msgspec.convert(file.rules, SplitRules, strict=False)
    return _from_run(file, _lines_of(file.games, partial(_harness_line, file, rules)), len(file.games) or 1)


def _harness_line(file: Run[HarnessGame], rules: SplitRules, game: HarnessGame, index: int) -> MatchLine:
    mine, theirs = game.user_role, OTHER_SEAT[game.user_role]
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
        id=f"{SAVED_RUN}.{index}",
        tournament="",
        game=SPLIT.name,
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
        # Both seats played each fixed scenario in turn.
        repeat=(index if game.number is None else game.number) // 2 if file.fixed_scenarios else index,
        dealt_at=0,
        forfeited=list(game.forfeited),
    )
    return _line(record, msgspec.to_builtins(moves), [])


def _check_result(game: HarnessGame, state: SplitState) -> None:
    deal = state.deal if state.history and state.history[-1].seat != state.proposer else None
    if game.deal_reached != bool(deal):
        claim, fact = ("true", "no deal") if game.deal_reached else ("false", "a deal")
        raise ValueError(f"deal_reached is {claim}, but its moves end in {fact}")
    for key, seat, saved in (
        ("user_score", game.user_role, game.user_score),
        ("baseline_score", OTHER_SEAT[game.user_role], game.baseline_score),
    ):
        earned = state.score(seat, deal[seat]) if deal else state.no_deal
        if saved is None or abs(saved - earned) > _ROUNDING:
            raise ValueError(
                f"{key} is {'null' if saved is None else saved}, but its moves give {earned:.4g}"
            )
