"""What an export costs the server, and `parley verify` its user: `python -m benchmarks.export [MATCHES]`."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import TOURNAMENT, Server
from parley_arena.hosting.api import route

_BOTS = 8


def _download(server: Server, path: Path) -> None:
    with (
        server.api.open("GET", route("tournaments", TOURNAMENT, "export")) as response,
        path.open("wb") as file,
    ):
        file.writelines(response.iter_bytes())


def _slowest_reply_during_download(server: Server, path: Path) -> float:
    slowest = 0.0
    with ThreadPoolExecutor(1) as thread:
        download = thread.submit(_download, server, path)
        while not download.done():
            began = time.perf_counter()
            server.api.get(route("health"), dict)
            slowest = max(slowest, time.perf_counter() - began)
            time.sleep(0.05)
        download.result()
    return slowest


def _measure_export(server: Server, path: Path, matches: int) -> None:
    cpu_before, memory_before = harness.cpu_seconds(server.process), harness.resident_bytes(server.process)
    slowest = _slowest_reply_during_download(server, path)
    rate = matches / (harness.cpu_seconds(server.process) - cpu_before)
    growth = harness.resident_bytes(server.process) - memory_before
    print(f"export: {matches:,} matches, {path.stat().st_size / 1e6:.0f} MB, {rate:,.0f} a CPU second")
    print(f"the server grew by {growth / 1e6:.0f} MB, and its slowest reply took {slowest * 1e3:.0f} ms")


def _measure_verify(path: Path, matches: int) -> None:
    with harness.child("parley_cli", "verify", path) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("the export does not verify")
    rate = matches / (usage.ru_utime + usage.ru_stime)
    print(f"verify: {rate:,.0f} matches a CPU second, in {usage.ru_maxrss / 1e3:.0f} MB")


def main(matches: int = 20_000) -> None:
    with harness.scratch_database() as db, harness.serve(db) as server:
        server.create(_BOTS, matches)
        with harness.fleet(server.url, bots=_BOTS):
            server.control("start")
            played = server.wait_until_played().played
        _measure_export(server, path := db.with_name("export.jsonl"), played)
        _measure_verify(path, played)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
