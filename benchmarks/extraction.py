"""Scores the rule-based extractor: python benchmarks/extraction.py FILE.jsonl [FILE.jsonl ...]

Each line has `text` and the right value of each field; a field left out should be empty. A sentence counts
only if every field is right. Terms must be spelled the same, in any order.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from parley_bots.extraction import extract
from parley_protocol.constraints import Constraints
from parley_protocol.helpers.text import decode_text

VALUES = ("budget_min", "budget_max", "currency", "flexibility")
LISTS = ("must_have", "reject", "preferences")


def mistakes(label: dict[str, Any], found: Constraints) -> dict[str, tuple[Any, Any]]:
    """The expected and the found value of each field that is wrong."""
    pairs = {name: (label.get(name), getattr(found, name)) for name in VALUES}
    pairs |= {name: (sorted(label.get(name, ())), sorted(getattr(found, name))) for name in LISTS}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def is_inverted(label: dict[str, Any], found: Constraints) -> bool:
    """A refusal was read as a wish, a wish as a refusal, or one end of the budget as the other."""
    wished = {*label.get("must_have", ()), *label.get("preferences", ())}
    refused = set(label.get("reject", ()))
    low, high = label.get("budget_min"), label.get("budget_max")
    swapped = low != high and ((low and found.budget_max == low) or (high and found.budget_min == high))
    return bool(swapped or wished & set(found.reject) or refused & {*found.must_have, *found.preferences})


def read_labels(path: Path) -> list[dict[str, Any]]:
    return [
        json.loads(line) for line in decode_text(path.read_bytes(), path.name).split("\n") if line.strip()
    ]


def score(path: Path) -> None:
    labels = read_labels(path)
    started = time.process_time()
    results = [(label, extract(label["text"])) for label in labels]
    milliseconds = 1000 * (time.process_time() - started) / len(labels)
    wrong = [(label, found) for label, found in results if mistakes(label, found)]
    for label, found in wrong:
        print(f"{'INVERTED ' * is_inverted(label, found)}{label['text']!r}")
        for name, (expected, got) in mistakes(label, found).items():
            print(f"    {name}: expected {expected}, found {got}")
        if found.unparsed:
            print(f"    unparsed: {list(found.unparsed)}")
    right = len(labels) - len(wrong)
    print(
        f"{path.name}: {right} of {len(labels)} right ({right / len(labels):.1%}); "
        f"{sum(bool(found.unparsed) for _, found in wrong)} of the wrong have an unparsed clause; "
        f"{sum(is_inverted(*result) for result in wrong)} inverted; {milliseconds:.2f} ms of CPU each"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    extract("no delay")  # the first call loads the lexicon
    for file in parser.parse_args().files:
        score(file)
