"""Play `price` as text, and write a training row for each turn to the file that is named."""

import json
import random
import sys
from pathlib import Path
from typing import Any

import parley_arena as arena

luck = random.Random(1)


def model(messages: list[dict[str, str]], schema: dict[str, Any]) -> str:
    """A stand-in that moves at random. Call your own model here."""
    action = luck.choice(schema["properties"]["action"]["enum"])
    return json.dumps({"action": action, "deal": {"price": str(luck.randint(0, 100))}})


env = arena.text_env("price", opponent="linear", seed=1)
with Path(sys.argv[1]).open("w", encoding="utf-8") as file:
    for _ in range(20):
        messages, info = env.reset()
        turns, is_over = [], False
        while not is_over:
            completion = model(messages, info["schema"])
            turn = {"messages": messages, "completion": completion}
            messages, score, is_over, _, info = env.step(completion)
            if not info["refused_because"]:
                turns.append(turn)
        file.writelines(json.dumps(turn | {"score": score}) + "\n" for turn in turns)
