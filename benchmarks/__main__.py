"""Print the server's table in docs/performance.md. It needs Linux, and the `peers` dependency group."""

import argparse
import os
import platform
import sqlite3
from importlib.metadata import version

from benchmarks.measures import MEASURES, Plan

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default: all")
parser.add_argument("--repeats", type=int, default=Plan.repeats)
parser.add_argument("--quick", action="store_true", help="small sizes, for a rough idea")
options = parser.parse_args()
if unknown := set(options.measures) - set(MEASURES):
    parser.error(f"there is no measure {', '.join(unknown)}")
plan = Plan(1, 6_000, 100, 1_000, 50_000) if options.quick else Plan(options.repeats)

packages = ", ".join(f"{name} {version(name)}" for name in ("msgspec", "uvicorn", "websockets", "negmas"))
print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {packages}")
print(f"{os.cpu_count()} cores, {platform.machine()}\n")
print("| Measure | Parley | Yardstick | Ratio |\n|---|---|---|---|")
for name in options.measures or MEASURES:
    for row in MEASURES[name](plan):
        print(f"| {' | '.join(row)} |", flush=True)
