"""Grading a large class: `python -m benchmarks.entries [ENTRIES]`."""

import csv
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.usage import measure

_MATCHES_PER_PAIR = 2
_SAMPLE_SECONDS = 5
# The same ten moves a match as in the other benchmarks.
_TRIVIAL = """
from parley_sdk import accept, propose

def bot(view):
    return propose(view.pool) if view.can_be_answered else accept()
"""


def main(entries: int = 200) -> None:
    with tempfile.TemporaryDirectory(prefix="parley-bench-") as scratch:
        folder, out = Path(scratch, "class"), Path(scratch, "out")
        folder.mkdir()
        for number in range(entries):
            (folder / f"entry_{number}.py").write_text(_TRIVIAL)
        flags = ("--matches-per-pair", _MATCHES_PER_PAIR, "--out", out)
        began, memory, cpu_seconds, sampled = time.monotonic(), 0, 0.0, 0.0
        with harness.child("parley_cli", "run", folder, *flags) as process:
            while process.poll() is None:
                if time.monotonic() - sampled > _SAMPLE_SECONDS:
                    usage, sampled = measure(process.pid), time.monotonic()
                    memory, cpu_seconds = max(memory, usage.memory_bytes), max(cpu_seconds, usage.cpu_seconds)
                time.sleep(0.1)
        seconds = time.monotonic() - began
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    if any(row["deals"] != str(_MATCHES_PER_PAIR * (entries - 1)) or row["faults"] != "0" for row in rows):
        raise RuntimeError("some matches were not played in full")
    matches = sum(int(row["matches"]) for row in rows) // 2
    print(f"{entries} entries, {Sandbox().problem or 'each in its sandbox'}: {matches:,} matches")
    print(f"{seconds:.0f} s, about {cpu_seconds:.0f} s of CPU, at most {memory / 1e9:.1f} GB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
