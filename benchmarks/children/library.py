"""The trivial bots' ten-move matches through `parley_arena`. Prints matches a second."""

import sys
import time

import parley_arena as arena
from benchmarks.children.fleet import trivial

if __name__ == "__main__":
    matches, tournament = int(sys.argv[1]), arena.tournament
    started = time.perf_counter()
    results = tournament([trivial, trivial], matches_per_pair=matches)
    if results.standings[0].deals != matches:
        raise RuntimeError("some matches were not played in full")
    print("rate", matches / (time.perf_counter() - started))
