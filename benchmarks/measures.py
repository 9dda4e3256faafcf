"""Each measure runs Parley and its yardstick turn and turn about, and reports medians."""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median, quantiles

from benchmarks import harness
from benchmarks.harness import (
    TOURNAMENT,
    Server,
    child,
    cpu_seconds,
    read_line,
    resident_bytes,
    scratch_database,
    serve,
)
from parley_arena.hosting.api import route


@dataclass(frozen=True)
class Plan:
    repeats: int = 5
    matches: int = 20_000
    peer_matches: int = 300
    idle_connections: int = 5_000
    long_run: int = 500_000


Row = tuple[str, str, str, str]
"""The measure, Parley's figure, the yardstick's, and their ratio."""


def interleaved(repeats: int, *runs: Callable[[], float]) -> list[float]:
    samples = [[run() for run in runs] for _ in range(repeats)]
    return [median(column) for column in zip(*samples, strict=True)]


def printed_rate(module: str, *arguments: object) -> float:
    with child(f"benchmarks.children.{module}", *arguments) as process:
        return float(read_line(process, "rate "))


_negmas = partial(printed_rate, "negmas_peer")


def rates(measure: str, ours: float, theirs: float) -> Row:
    return measure, f"{ours:,.0f}/s", f"{theirs:,.0f}/s", f"{ours / theirs:.2f}×"


def two_bots(plan: Plan) -> Iterator[Row]:
    ours, tournament, loop = interleaved(
        plan.repeats,
        lambda: harness.throughput(2, plan.matches),
        lambda: _negmas("tournament", 2, plan.peer_matches),
        lambda: _negmas("loop", 2, 3 * plan.peer_matches),
    )
    yield rates("Served matches of 2 trivial bots, against `cartesian_tournament`", ours, tournament)
    yield rates("The same, against a bare `SAOMechanism` loop", ours, loop)


def many_bots(plan: Plan) -> Iterator[Row]:
    # The peer's shortest round robin of 64 is 4,032 matches, so it is repeated less.
    ours, theirs = interleaved(
        max(1, plan.repeats - 2),
        lambda: harness.throughput(64, plan.matches),
        lambda: _negmas("tournament", 64, plan.peer_matches),
    )
    yield rates("Served matches of 64 trivial bots, against `cartesian_tournament`", ours, theirs)


def long_matches(plan: Plan) -> Iterator[Row]:
    def milliseconds(game: str, rounds: int, matches: int) -> float:
        return 1_000 / harness.throughput(2, matches, game=game, rules={"rounds": rounds})

    matches = plan.matches // 40
    long, short, longest = interleaved(
        plan.repeats,
        lambda: milliseconds("challenge", 200, matches),
        lambda: milliseconds("challenge", 20, 10 * matches),
        lambda: milliseconds("bargain", 10_000, 1),
    )
    yield "A match of 200 rounds, against 20", f"{long:.1f} ms", f"{short:.2f} ms", f"{long / short:.1f}×"
    yield "One match of `bargain` with 10,000 rounds", f"{longest / 1_000:.1f} s", "", ""


def strategist(plan: Plan) -> Iterator[Row]:
    def milliseconds() -> float:
        with scratch_database() as db, serve(db) as server:
            server.create(2, plan.peer_matches, game="haggle", house=["thirds"])
            with harness.house_bot(server, "strategist") as bot:
                before = cpu_seconds(bot)
                server.control("start")
                played = server.wait_until_played().played
                return 1_000 * (cpu_seconds(bot) - before) / played

    cost = median(milliseconds() for _ in range(plan.repeats))
    yield "The strategist's CPU time for a match of `haggle`, under `parley bot`", f"{cost:.0f} ms", "", ""


def spectators(plan: Plan) -> Iterator[Row]:
    watched, alone = interleaved(
        plan.repeats,
        lambda: harness.throughput(2, plan.matches, spectators=1_000),
        lambda: harness.throughput(2, plan.matches),
    )
    yield rates("Matches with 1,000 spectators, against none", watched, alone)


def latency(plan: Plan) -> Iterator[Row]:
    p99 = median(_added_milliseconds() for _ in range(plan.repeats))
    yield "Time added to a move, p99, with 200 bots that each think for 100 ms", f"{p99:.1f} ms", "", ""


def _added_milliseconds() -> float:
    with scratch_database() as db, serve(db) as server:
        server.create(200, 1)
        with harness.fleet(server.url, bots=200, think_seconds=0.1, max_matches=1) as bots:
            server.control("start")
            time.sleep(6)
            server.control("end")
            delays: list[float] = json.loads(read_line(bots, "delays "))
            return 1_000 * quantiles(delays, n=100)[98]


def idle_memory(plan: Plan) -> Iterator[Row]:
    def growth(server: Server) -> float:
        before = resident_bytes(server.process)
        with harness.crowd(server.url, "play", plan.idle_connections):
            return (resident_bytes(server.process) - before) / plan.idle_connections

    def parley() -> float:
        with scratch_database() as db, serve(db) as server:
            return growth(server)

    def bare() -> float:
        with child("benchmarks.children.bare_server") as process:
            return growth(Server(process, read_line(process, "serving at ")))

    ours, theirs = interleaved(max(1, plan.repeats - 2), parley, bare)
    measure = f"Memory for each of {plan.idle_connections:,} idle connections, against bare `websockets`"
    yield measure, f"{ours / 1_000:.1f} kB", f"{theirs / 1_000:.1f} kB", f"{ours / theirs:.2f}×"


def scale(plan: Plan) -> Iterator[Row]:
    short = plan.long_run // 10
    before, long, after = _run_of(short), _run_of(plan.long_run), _run_of(short)
    for measure, (figure, unit) in long.items():
        yardstick = (before[measure][0] + after[measure][0]) / 2
        label = f"{plan.long_run:,} matches against {short:,}: {measure}"
        yield label, f"{figure:,.1f} {unit}", f"{yardstick:,.1f} {unit}", f"{figure / yardstick:.2f}×"


def _run_of(matches: int) -> dict[str, tuple[float, str]]:
    """The tournament is paused rather than finished, so that a restart has to take it up again."""
    with scratch_database() as db:
        with serve(db) as server:
            server.create(2, 2 * matches)
            with harness.fleet(server.url, bots=2):
                server.control("start")
                started = time.perf_counter()
                played = server.wait_until_played(matches).played
                rate = played / (time.perf_counter() - started)
                memory = resident_bytes(server.process)
                server.control("pause")
            page = route("tournaments", TOURNAMENT, "matches") + f"?after={matches // 2}"
            standings, listing = _seconds(server.info, 51), _seconds(lambda: server.api.get(page, dict), 51)

        def restart() -> None:
            with serve(db) as again:
                again.info()

        return {
            "throughput": (rate, "a second"),
            "server memory": (memory / 1e6, "MB"),
            "standings": (1_000 * standings, "ms"),
            "a page of 100 matches": (1_000 * listing, "ms"),
            "a restart after `kill -9`": (1_000 * _seconds(restart, 5), "ms"),
            "stored for each match": (db.stat().st_size / played, "bytes"),
        }


def start_up(plan: Plan) -> Iterator[Row]:
    commands = {
        "`parley --help`": ["-m", "parley_cli", "--help"],
        "Importing the SDK": ["-c", "import parley_sdk"],
    }
    for measure, arguments in commands.items():
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        yield measure, f"{_seconds(run, 3 * plan.repeats):.2f} s", "", ""


def _seconds(action: Callable[[], object], repeats: int) -> float:
    return median(timeit.repeat(action, number=1, repeat=repeats))


MEASURES = {
    measure.__name__: measure
    for measure in (
        two_bots,
        many_bots,
        long_matches,
        strategist,
        spectators,
        latency,
        idle_memory,
        scale,
        start_up,
    )
}
