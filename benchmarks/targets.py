"""Print the first table of docs/performance.md. It needs Linux, Node.js and the `peers` dependency group."""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from websockets.sync.client import connect

import parley_arena as arena
from benchmarks import harness
from benchmarks.measures import Row, interleaved, printed_rate, rates
from parley_sdk.address import socket_url

AGENTS = ("AgentK", "HardHeaded", "Atlas3", "PonPokoAgent")
DOMAINS = ("Laptop", "ItexvsCypress", "EnglandZimbabwe")
ROUNDS = 40
_ROOT = Path(__file__).parents[1]
_STUBBORN = 'export default (view) => ({ action: "propose", keep: view.pool });\n'


@dataclass(frozen=True)
class Targets:
    scratch: Path
    domains: Path
    release: str
    served: str
    repeats: int
    share: float
    """Of the usual number of matches."""

    def negmas(self) -> Row:
        repetitions, folders = self._size(10), [self.domains.resolve() / name for name in DOMAINS]
        matches = len(AGENTS) * (len(AGENTS) - 1) * len(DOMAINS) * repetitions
        (config := self.scratch / "rounds.toml").write_text(f"[rules]\nrounds = {ROUNDS}\n")
        agents = [f"negmas_genius_agents:{name}" for name in AGENTS]
        flags = ("--game", "bargain", "--config", config, "--scenario", ",".join(map(str, folders)))
        peer = ("benchmarks.children.negmas_agents", ",".join(AGENTS), ROUNDS, repetitions, *folders)
        ours, theirs = interleaved(
            self.repeats,
            partial(_run, matches, *agents, *flags, per_pair=2 * len(DOMAINS) * repetitions),
            lambda: _timed("-m", *peer)[0],
        )
        return _times(f"{matches} matches of four Genius agents, against NegMAS on all cores", ours, theirs)

    def jobs(self) -> Row:
        def seconds(jobs: int) -> float:
            began, matches = time.perf_counter(), self._size(600)
            arena.tournament(["strategist", "thirds"], game="haggle", matches_per_pair=matches, jobs=jobs)
            return time.perf_counter() - began

        two, one = interleaved(self.repeats, partial(seconds, 2), partial(seconds, 1))
        return _times("`jobs=2` against `jobs=1`, with the strategist", two, one)

    def house_bots(self) -> Row:
        matches = self._size(12_000)
        run = partial(_run, matches, "linear", "thirds", per_pair=matches)
        ours, theirs = interleaved(
            self.repeats, run, partial(run, source=_installed(self.release, self.scratch))
        )
        return rates(
            f"`parley run` of two house bots, against {self.release}", matches / ours, matches / theirs
        )

    def library(self) -> Row:
        ours, theirs = interleaved(
            self.repeats,
            partial(printed_rate, "library", self._size(8_000)),
            partial(printed_rate, "negmas_peer", "loop", 2, self._size(1_200)),
        )
        return rates("Trivial bots in the library on one core, against a bare `SAOMechanism`", ours, theirs)

    def server(self) -> Row:
        def rate(source: Path | None) -> float:
            code = f"from benchmarks.harness import throughput; print(throughput(2, {self._size(6_000)}))"
            return float(_timed("-c", code, source=source)[1])

        source = _installed(self.served, self.scratch)
        ours, theirs = interleaved(self.repeats, partial(rate, None), partial(rate, source))
        return rates(f"A served tournament of trivial SDK bots, against {self.served}", ours, theirs)

    def javascript(self) -> Row:
        (entry := self.scratch / "entry").mkdir()
        (entry / "bot.mjs").write_text(_STUBBORN)

        def milliseconds(rounds: int) -> float:
            # Enough for seconds of play, since a run's time is recorded in tenths.
            matches = self._size(18) * 1_000 // rounds
            results = arena.tournament(
                [entry, "hardliner"],
                rules={"rounds": rounds},
                matches_per_pair=matches,
                allow_unsandboxed=True,
            )
            if not results.header.run or any(row.faults for row in results.standings):
                raise RuntimeError("some matches were not played in full")
            return 1_000 * results.header.run.elapsed / matches

        long, short = interleaved(self.repeats, partial(milliseconds, 1_000), partial(milliseconds, 100))
        measure = "A JavaScript entry's match of 1,000 rounds, against 100"
        return measure, f"{long:,.0f} ms", f"{short:,.0f} ms", f"{long / short:.1f}×"

    def spectator(self) -> Row:
        long, short = _bytes_to_a_spectator(1_000), _bytes_to_a_spectator(100)
        measure = "Bytes to a spectator of 1,000 rounds, against 100"
        return measure, f"{long / 1e3:,.0f} kB", f"{short / 1e3:,.0f} kB", f"{long / short:.1f}×"

    def _size(self, usual: int) -> int:
        return max(1, round(usual * self.share))


TARGETS: dict[Callable[[Targets], Row], str] = {
    Targets.negmas: "1.3×",
    Targets.jobs: "1.7×",
    Targets.house_bots: "3×",
    Targets.library: "6×",
    Targets.server: "1.1×",
    Targets.javascript: "at most 13×",
    Targets.spectator: "at most 12×",
}


def _times(measure: str, ours: float, theirs: float) -> Row:
    return measure, f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.2f}×"


def _timed(*arguments: object, source: Path | None = None) -> tuple[float, str]:
    """The seconds that Python takes, and what it prints. With `source`, it runs that Parley."""
    path = filter(None, (str(source or ""), os.environ.get("PYTHONPATH")))
    environment, began = {**os.environ, "PYTHONPATH": os.pathsep.join(path)}, time.perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=source or _ROOT,
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - began, done.stdout


def _run(matches: int, *arguments: object, per_pair: int, source: Path | None = None) -> float:
    flags = ("--matches-per-pair", per_pair, "--seed", 1)
    seconds, printed = _timed("-m", "parley_cli", "run", *arguments, *flags, source=source)
    if f"{matches:,} matches" not in printed:
        raise RuntimeError(f"some matches were not played:\n{printed}")
    return seconds


@cache
def _installed(checkout: str, scratch: Path) -> Path:
    """A folder with the packages and the benchmarks of a checkout, given by its path or a git revision."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    if not (source := Path(checkout).resolve()).is_dir():
        source = folder / "source"
        subprocess.run(["git", "archive", "-o", folder / "source.zip", checkout], cwd=_ROOT, check=True)
        shutil.unpack_archive(folder / "source.zip", source)
    _timed("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", folder / "lib", source)
    shutil.copytree(source / "benchmarks", folder / "lib/benchmarks")
    return folder / "lib"


def _bytes_to_a_spectator(rounds: int) -> int:
    """Of the frames about one match, whose moves come at a steady pace."""
    with harness.scratch_database() as db, harness.serve(db) as server:
        server.create(2, 1, rules={"rounds": rounds})
        url = socket_url(server.url, f"/watch?tournament={harness.TOURNAMENT}&changes=true")
        with (
            harness.fleet(server.url, bots=2, think_seconds=0.002),
            connect(url, max_size=None, proxy=None) as feed,
        ):
            feed.recv()
            server.control("start")
            total = 0
            for frame in feed:
                matches = [event for event in json.loads(frame) if event["type"] == "match"]
                total += sum(len(json.dumps(event, separators=(",", ":"))) for event in matches)
                if any(event["match"]["ending"] for event in matches):
                    break
    return total


def main() -> None:
    names = {measure.__name__: measure for measure in TARGETS}
    parser = argparse.ArgumentParser("python -m benchmarks.targets", description=__doc__)
    parser.add_argument("domains", type=Path, help=f"a folder with the Genius domains {', '.join(DOMAINS)}")
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument(
        "--release", default="97b1327", help="to compare `run` with: a path or a git revision"
    )
    parser.add_argument("--served", default="c18c3ee", help="to compare `serve` with")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--share", type=float, default=1, help="of the usual number of matches")
    options = parser.parse_args()
    # As pip does for the yardsticks. Where Python saves no bytecode, each process would compile Parley anew.
    for package in _ROOT.glob("*/parley_*"):
        compileall.compile_dir(package, quiet=1)
    print("| Measure | Parley | Yardstick | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="parley-bench-") as scratch:
        targets = Targets(
            Path(scratch), options.domains, options.release, options.served, options.repeats, options.share
        )
        for measure in map(names.__getitem__, options.only or names):
            print(f"| {' | '.join(measure(targets))} | {TARGETS[measure]} |", flush=True)


if __name__ == "__main__":
    main()
