"""Trivial bots on the SDK. They propose in every round, and the last move accepts."""

import asyncio
import json
import sys
import time

from parley_arena.hosting.process import run_async
from parley_protocol import bargain
from parley_protocol.bargain import BargainMove, BargainView
from parley_sdk import Client, SplitMove, SplitView, Turn, accept, propose


def trivial(view: SplitView | BargainView) -> SplitMove | BargainMove:
    if isinstance(view, BargainView):
        return bargain.propose(view.wanted) if view.can_be_answered else bargain.accept()
    return propose(view.pool) if view.can_be_answered else accept()


class Thinkers:
    """Times each hand-over: from one bot's decision to the call of its opponent, both SDKs included."""

    def __init__(self, seconds: float) -> None:
        self.delays: list[float] = []
        self._seconds = seconds
        self._decided_at: dict[str, float] = {}

    async def move(self, view: SplitView, turn: Turn) -> SplitMove | BargainMove:
        if decided_at := self._decided_at.pop(turn.match, None):
            self.delays.append(time.perf_counter() - decided_at)
        await asyncio.sleep(self._seconds)
        self._decided_at[turn.match] = time.perf_counter()
        return trivial(view)


async def main(tournament: str, bots: int, max_matches: int, think_seconds: float, urls: list[str]) -> None:
    thinkers, joined = Thinkers(think_seconds), set()

    def client(number: int) -> Client:
        def on_joined(_: str) -> None:
            joined.add(number)
            if len(joined) == bots:
                print("joined", flush=True)

        return Client(
            thinkers if think_seconds else trivial,
            name=f"bot-{number}",
            token=f"a-token-for-benchmark-bot-{number}",
            server=urls[number % len(urls)],
            max_matches=max_matches,
            on_joined=on_joined,
        )

    await asyncio.gather(*(client(number).join(tournament) for number in range(bots)))
    print("delays", json.dumps(thinkers.delays), flush=True)


if __name__ == "__main__":
    run_async(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]), sys.argv[5:]))
