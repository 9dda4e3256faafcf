"""Print the figures of docs/cluster.md. It needs Linux, PostgreSQL and nats-server."""

import argparse
import json
import os
import platform
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import harness
from benchmarks.harness import Server
from parley_protocol.errors import Refusal
from tests.support.backends import Nats, Postgres

_BOTS = 8
_MOVES_PER_MATCH = 10


@dataclass(frozen=True)
class Layout:
    title: str
    nodes: int
    """0 is one node on SQLite."""
    bots_on: slice
    """Of the nodes, with the owner first."""


LAYOUTS = [
    Layout("One node, SQLite", 0, slice(None)),
    Layout("One node, PostgreSQL and NATS", 1, slice(None)),
    Layout("Two nodes, bots on both", 2, slice(None)),
    Layout("Two nodes, every move relayed", 2, slice(1, None)),
]


def cpu_seconds(pid: int) -> float:
    """With its children, since PostgreSQL is a family of processes."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if pid in (int(path.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def is_owner(node: Server) -> bool:
    with node.api.open("GET", "/metrics") as reply:
        return b'parley_tournaments{kind="tournament"' in reply.read()


class Bench:
    def __init__(self, postgres: Postgres, nats: Nats) -> None:
        self._postgres, self._nats = postgres, nats

    @contextmanager
    def arena(self, size: int, bots: int, matches: int) -> Iterator[list[Server]]:
        """The nodes of an open tournament, with its owner first."""
        with ExitStack() as stack:
            if size:
                db, bus = self._postgres.empty_database(), self._nats.url
                nodes = [stack.enter_context(harness.serve(db, "--bus", bus)) for _ in range(size)]
            else:
                nodes = [stack.enter_context(harness.serve(stack.enter_context(harness.scratch_database())))]
            nodes[0].create(bots, matches)
            yield sorted(nodes, key=is_owner, reverse=True)

    def throughput(self, layout: Layout, matches: int) -> list[float]:
        """Matches a second, then microseconds of CPU a move: the owner, the other node, NATS, PostgreSQL."""
        with self.arena(layout.nodes, _BOTS, matches) as nodes:
            other = nodes[1].process if layout.nodes == 2 else None
            backends = [self._nats.process, self._postgres.process] if layout.nodes else [None, None]
            processes = [nodes[0].process, other, *backends]
            with harness.fleet(*(node.url for node in nodes[layout.bots_on]), bots=_BOTS):
                before = [cpu_seconds(each.pid) if each else 0 for each in processes]
                rate = nodes[0].matches_per_second()
                after = [cpu_seconds(each.pid) if each else 0 for each in processes]
            moves = nodes[0].info().played * _MOVES_PER_MATCH
        return [rate, *(1e6 * (end - start) / moves for start, end in zip(before, after, strict=True))]

    def hand_over_ms(self, layout: Layout) -> float:
        """With one match in play: from one bot's decision to the call of its opponent."""
        with self.arena(layout.nodes, 2, 50) as nodes:
            urls = [node.url for node in nodes[layout.bots_on]]
            with harness.fleet(*urls, bots=2, think_seconds=0.002, max_matches=1) as bots:
                nodes[0].control("start")
                return 1_000 * float(median(json.loads(harness.read_line(bots, "delays "))))

    def takeover_seconds(self, blow: signal.Signals) -> float:
        """From the blow to the owner until the other node has finished a match."""
        with (
            self.arena(2, 2, 1_000_000) as (owner, heir),
            harness.fleet(heir.url, bots=2, think_seconds=0.01),
        ):
            owner.control("start")
            owner.wait_until_played(100)
            struck = time.monotonic()
            owner.process.send_signal(blow)
            while not is_owner(heir):
                time.sleep(0.05)
            played = None
            while True:
                with suppress(Refusal):
                    played = played or heir.info().played
                    if heir.info().played > played:
                        return time.monotonic() - struck


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--matches", type=int, default=20_000)
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}\n")
    print("| Layout | Matches/s | Owner | Other node | NATS | PostgreSQL | Hand-over |\n" + "|---" * 7 + "|")
    with Postgres(fsync=True) as postgres, Nats() as nats:
        bench = Bench(postgres, nats)
        rounds = [
            [[*bench.throughput(each, options.matches), bench.hand_over_ms(each)] for each in LAYOUTS]
            for _ in range(options.repeats)
        ]
        for layout, samples in zip(LAYOUTS, zip(*rounds, strict=True), strict=True):
            rate, *costs, hand_over = map(median, zip(*samples, strict=True))
            cells = [f"{rate:,.0f}", *(f"{cost:.1f} µs" if cost else "" for cost in costs)]
            print(f"| {layout.title} | {' | '.join(cells)} | {hand_over:.1f} ms |", flush=True)
        print("\n| The owner gets | Slowest takeover |\n|---|---|")
        for blow in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
            slowest = max(bench.takeover_seconds(blow) for _ in range(options.repeats))
            print(f"| {blow.name} | {slowest:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
