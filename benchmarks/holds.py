"""How long one request holds the server's event loop: `python -m benchmarks.holds [GROUP…]`."""

import asyncio
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from typing import Any, Literal

import httpx2
import msgspec
from msgspec import Raw
from msgspec.json import encode
from websockets.sync.client import ClientConnection, connect

from benchmarks import harness
from benchmarks.harness import HOST_TOKEN, TOURNAMENT
from parley_protocol import limits
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.scheduling.presence import BotPresence
from parley_server.referee.standings.tally import Cell, Tally
from parley_server.referee.storage.snapshots import Saved, StoredTournament, Write
from parley_server.referee.tournament import Tournament
from parley_server.store.sqlite import SqliteStore

_T = f"/api/tournaments/{TOURNAMENT}"


class Probe:
    def __init__(self, url: str, stack: ExitStack) -> None:
        self.url = url
        self._stack = stack
        self._http = stack.enter_context(
            httpx2.Client(
                base_url=url, headers={"Authorization": f"Bearer {HOST_TOKEN}"}, timeout=600, trust_env=False
            )
        )

    def call(self, method: str, path: str, body: Any = None, status: int = 200) -> bytes:
        content = body if isinstance(body, bytes) else json.dumps(body or {})
        reply = self._http.request(method, path, content=content)
        if reply.status_code != status:
            raise RuntimeError(f"{method} {path} gave {reply.status_code}: {reply.text[:200]}")
        return reply.content

    def create(self, **settings: Any) -> None:
        self.call("POST", "/api/tournaments", {"id": TOURNAMENT, "move_seconds": 600, **settings}, 201)

    def send(self, frame: Any, until: str, socket: ClientConnection | None = None) -> ClientConnection:
        url = self.url.replace("http", "ws", 1) + "/play"
        socket = socket or self._stack.enter_context(connect(url, proxy=None, max_size=None, close_timeout=0))
        socket.send(json.dumps(frame, ensure_ascii=False))
        while json.loads(socket.recv(600))["type"] != until:
            pass
        return socket

    def sign_in(self, name: str, until: str = "welcome") -> ClientConnection:
        return self.send(
            {"type": "hello", "protocol": 1, "name": name, "token": "a-token-for-benchmarks"}, until
        )

    def wait_for(self, field: str, value: int) -> None:
        while json.loads(self.call("GET", _T))[field] < value:
            time.sleep(0.5)

    @contextmanager
    def row(self, label: str) -> Iterator[None]:
        self.call("GET", "/hold")
        yield
        print(f"| {label} | {float(self.call('GET', '/hold')) * 1e3:,.0f} ms |", flush=True)


@contextmanager
def _serve(prepare: Callable[[Path], object] = lambda db: None) -> Iterator[Probe]:
    with harness.scratch_database() as db:
        prepare(db)
        with harness.child("benchmarks.children.timed_server", db) as process, ExitStack() as stack:
            yield Probe(harness.read_line(process, "serving at "), stack)


def _large_mediation() -> dict[str, Any]:
    options = [{"name": f"option {number}", "cost": 100 * number} for number in range(10)]
    wishes = "Budget max 3000, no camping. Must have AC. A pool would be nice. " * 15
    return {
        "context": "A trip",
        "stakeholders": [{"name": f"Person {number}", "constraints": wishes} for number in range(6)],
        "issues": [{"name": f"issue {number}", "options": options} for number in range(6)],
    }


def large_inputs() -> None:
    with _serve() as probe:
        probe.create()
        with probe.row("A name of 1 MB of combining marks"):
            probe.sign_in("a" + "\u0315\u0300" * 250_000, until="error")
        with probe.row("A frame of 1 MB of bad messages"):
            probe.send([{}] * 250_000, until="error")
        with probe.row("A frame of 1 MB of moves that answer no turn"):
            bot = probe.send({"type": "join", "tournament": TOURNAMENT}, "joined", probe.sign_in("ada"))
            probe.send(
                [{"type": "move", "match": f"{TOURNAMENT}.0", "turn": 0, "move": 0}] * 16_000, "error", bot
            )
        with probe.row("A body of 2 MB"):
            probe.call("POST", "/api/tournaments", {"id": "x", "rules": {"items": [[]] * 500_000}}, 400)
        with probe.row(f"A roster of {limits.ENTRANTS - 1} names"):
            names = "".join(f"Student {number}\n" for number in range(limits.ENTRANTS - 1))
            probe.call("POST", f"{_T}/roster", f"name\n{names}".encode())
        with probe.row("A practice of 1,000 matches"):
            probe.send({"type": "practice", "matches": 1_000}, "turn", probe.sign_in("bob"))
        with probe.row("A mediation among 6 people, over a million plans"):
            probe.call("POST", "/api/negotiate", _large_mediation())
        with probe.row("The catalog, the reference and the metrics"):
            for path in ("/api/catalog", "/openapi.json", "/docs", "/metrics"):
                probe.call("GET", path)


def large_rules() -> None:
    items = [f"item {number}" for number in range(limits.ITEMS)]
    with _serve() as probe, probe.row("Creating with a `total_value` that no pool fits"):
        probe.call("POST", "/api/tournaments", {"id": "x", "rules": {"total_value": 10_000}}, 400)
    with _serve() as probe, probe.row("A set of scenarios of 2 MB: creating, and reading its rules"):
        values = {seat: dict.fromkeys("abc", 10) for seat in "AB"}
        probe.create(
            scenario={"scenario_set": [{"pool": dict.fromkeys("abc", 2), "values": values}] * 17_000}
        )
        probe.call("GET", f"{_T}/rules")
    for label, matches, rules in (
        ("100 items, `total_value = 10000`", 50, {"items": items[:100], "total_value": 10_000}),
        ("1,000 items", 200, {"items": items, "total_value": None}),
    ):
        with _serve() as probe:
            with probe.row(f"{label}: creating, and playing {matches} matches"):
                probe.create(rules=rules, matches_per_pair=matches)
                with harness.fleet(probe.url, bots=2):
                    probe.call("POST", f"{_T}/start")
                    probe.wait_for("played", matches)
            with probe.row("… an analysis"):
                probe.call("GET", f"/api/matches/{TOURNAMENT}.0/analysis")
            with probe.row("… a page of them all, and the export"):
                probe.call("GET", f"{_T}/matches?limit=1000")
                probe.call("GET", f"{_T}/export")


def _store_field(
    db: Path, format: str, entrants: int, stage: Literal["open", "new", "played", "over"]
) -> None:
    """Made-up results stand in for the minutes or hours that every pair of a large field takes to meet."""
    plugins, rng = Plugins(), Random(1)
    settings = Settings(id=TOURNAMENT, format=format, absent_seconds=3_600)
    stored = StoredTournament(new_state(settings, "tournament", plugins, "secret", time.time()))
    stored.state = msgspec.structs.replace(
        stored.state, entrants={f"Student {number}": "party" for number in range(entrants)}
    )
    tournament = Tournament(Saved(encode(stored)), plugins, BotPresence())
    if stage != "open":
        controls.start(tournament)
    if stage == "over":
        controls.end(tournament, "", now=True)
    stored.state, stored.slots = tournament.state, list(tournament.schedule.slots.values())
    for slot in stored.slots if stage in ("played", "over") else ():
        first, second, lead = (Tally.of_match(rng.random(), True, False, 0) for _ in range(3))
        stored.cells.append(Raw(encode(Cell(0, slot.lineup, [first, second], lead))))
    summary = encode(tournament.summary)

    async def save() -> None:
        store = await SqliteStore.open(str(db))
        await store.create(TOURNAMENT, summary, b"", listed=True)
        await store.commit([Write(TOURNAMENT, 1, summary, stage == "over", encode(stored), None, ())])
        await store.close()

    asyncio.run(save())


def large_field(entrants: int) -> None:
    join = {"type": "join", "tournament": TOURNAMENT}
    with (
        _serve(lambda db: _store_field(db, "round_robin", entrants, "open")) as probe,
        probe.row(f"Starting a round robin of {entrants}"),
    ):
        probe.call("POST", f"{_T}/start")
    with (
        _serve(lambda db: _store_field(db, "ladder", entrants - 1, "new")) as probe,
        probe.row(f"A join to a new ladder of {entrants - 1}"),
    ):
        probe.send(join, "joined", probe.sign_in("late"))
    with _serve(lambda db: _store_field(db, "ladder", entrants - 1, "played")) as probe:
        with probe.row("The same once every pair has met in both seats"):
            probe.send(join, "joined", probe.sign_in("late"))
        with probe.row("… standings, head to head and one-sided pairs"):
            for path in ("", "/head-to-head", "/one-sided"):
                probe.call("GET", _T + path)
        with probe.row("… pause, resume, disqualify and reinstate"):
            for action in ("pause", "resume", "disqualify", "admit"):
                probe.call("POST", f"{_T}/{action}", {"name": "late"})
        with probe.row("… the end, and the gradebook"):
            probe.call("POST", f"{_T}/end")
            probe.call("GET", f"{_T}/export?format=csv")
    with (
        _serve(lambda db: _store_field(db, "ladder", entrants, "over")) as probe,
        probe.row("… loading it again, once it is over"),
    ):
        probe.call("GET", _T)


GROUPS: dict[str, Callable[[], None]] = {
    "inputs": large_inputs,
    "rules": large_rules,
    "class": lambda: large_field(200),
    "full": lambda: large_field(limits.ENTRANTS),
}

if __name__ == "__main__":
    print("| Request | Longest hold |\n|---|---|")
    for group in sys.argv[1:] or GROUPS:
        GROUPS[group]()
