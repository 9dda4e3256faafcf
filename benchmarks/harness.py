"""Parley as users run it: `parley serve` with its defaults, and bots in another process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parley_arena.hosting.api import Api, route
from parley_protocol.tournaments import TournamentInfo

HOST_TOKEN = "the-host-token-for-benchmarks"
TOURNAMENT = "bench"
MATCHES_IN_FLIGHT = 1_000
_GIVE_UP_SECONDS = 1_800


@contextmanager
def child(module: str, *arguments: object) -> Iterator["subprocess.Popen[str]"]:
    process = subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "PARLEY_HOST_TOKEN": HOST_TOKEN},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def read_line(process: "subprocess.Popen[str]", marker: str = "") -> str:
    """What follows the marker on the next line that has it."""
    assert process.stdout
    for line in process.stdout:
        if marker in line:
            return line[line.index(marker) + len(marker) :].strip()
    raise RuntimeError(f"{process.args!r} ended early")


def resident_bytes(process: "subprocess.Popen[str]") -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def cpu_seconds(process: "subprocess.Popen[str]") -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    url: str

    @property
    def api(self) -> Api:
        return Api(self.url, HOST_TOKEN)

    def create(self, bots: int, matches: int, **settings: Any) -> None:
        per_pair = max(1, round(matches / (bots * (bots - 1) // 2)))
        body = {"id": TOURNAMENT, "matches_per_pair": per_pair, "move_seconds": 60, **settings}
        self.api.post(route("tournaments"), TournamentInfo, body)

    def control(self, action: str) -> TournamentInfo:
        return self.api.post(route("tournaments", TOURNAMENT, action), TournamentInfo)

    def info(self) -> TournamentInfo:
        return self.api.get(route("tournaments", TOURNAMENT), TournamentInfo)

    def wait_until_played(self, matches: int | None = None) -> TournamentInfo:
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while (info := self.info()).status != "finished" and (matches is None or info.played < matches):
            if time.monotonic() > deadline:
                raise TimeoutError(f"only {info.played} of {info.scheduled} matches were played")
            time.sleep(0.5)
        return info

    def matches_per_second(self) -> float:
        """Play the tournament from its start to its end."""
        started = time.time()
        self.control("start")
        info = self.wait_until_played()
        if any(row.deals != row.matches or row.faults for row in info.standings):
            raise RuntimeError("some matches were not played in full")
        assert info.finished_at
        return info.played / (info.finished_at - started)


@contextmanager
def scratch_database() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="parley-bench-") as folder:
        yield Path(folder, "parley.db")


@contextmanager
def serve(db: Path | str, *arguments: str) -> Iterator[Server]:
    with child(
        "parley_cli", "serve", "--port", 0, "--db", db, "--log-level", "warning", *arguments
    ) as process:
        yield Server(process, read_line(process, "serving at ").split()[0])


@contextmanager
def fleet(
    *urls: str, bots: int, think_seconds: float = 0, max_matches: int = 0
) -> Iterator["subprocess.Popen[str]"]:
    """Trivial SDK bots, dealt round the given servers, once all have joined."""
    max_matches = max_matches or max(32, 2 * MATCHES_IN_FLIGHT // bots)
    with child("benchmarks.children.fleet", TOURNAMENT, bots, max_matches, think_seconds, *urls) as process:
        read_line(process, "joined")
        yield process


@contextmanager
def house_bot(server: Server, bot: str) -> Iterator["subprocess.Popen[str]"]:
    """`parley bot`, once it has joined."""
    token = f"a-token-for-benchmark-{bot}"
    with child(
        "parley_cli", "bot", bot, "--server", server.url, "--tournament", TOURNAMENT, "--token", token
    ) as process:
        while not any(row.name == bot for row in server.info().standings):
            if process.poll() is not None:
                raise RuntimeError(f"{bot} could not join")
            time.sleep(0.1)
        yield process


def throughput(bots: int, matches: int, spectators: int = 0, **settings: Any) -> float:
    with scratch_database() as db, serve(db) as server:
        server.create(bots, matches, **settings)
        with fleet(server.url, bots=bots), crowd(server.url, "watch", spectators):
            return server.matches_per_second()


@contextmanager
def crowd(url: str, kind: str, size: int) -> Iterator[None]:
    with child("benchmarks.children.crowd", url, kind, size, TOURNAMENT) as process:
        read_line(process, "connected")
        yield
