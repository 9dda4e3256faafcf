"""A saved run. A stored format: the Negotiation Challenge harness's fields, and then ours with defaults."""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from parley_bots.llm import Usage
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.records import Ending, Fault
from parley_protocol.split import Action, Bundle, SplitRules

VERSION = 1

Seat = Literal["A", "B"]
Score = Annotated[float, Meta(ge=-1e18, le=1e18)]


class Shares(Struct):
    my_share: Bundle
    their_share: Bundle


class SavedTurn(Struct, kw_only=True):
    round: int
    player: Seat
    action: Action
    message: str | None = None
    reasoning: str | None = None
    offer: Shares | None = None
    fault: Fault | None = None
    """Set if the referee moved for the player. `reasoning` then holds the cause."""
    ms: int = 0


class Game(Struct, kw_only=True):
    scenario_seed: int
    """Equal for equal scenarios."""
    deal_reached: bool
    final_round: int
    user_score: Score | None
    """Null if the other side forfeited."""
    baseline_score: Score | None
    turns: list[SavedTurn]
    pool: dict[str, Annotated[int, Meta(ge=1, le=1_000)]]
    valuations_user: dict[str, int | float]
    valuations_baseline: dict[str, int | float]
    user_role: Seat
    number: int | None = None
    """Its place among the games that were planned, from 0."""
    ending: Ending | None = None
    forfeited: list[Seat] = []

    @property
    def is_spoiled(self) -> bool:
        """The provider lost either side a turn, so the score is not the strategy's alone."""
        return any(turn.fault == "provider" for turn in self.turns)


class Stats(Struct, kw_only=True):
    mean: float | None = None
    median: float | None = None
    min: float | None = None
    max: float | None = None
    std: float | None = None
    deals_reached: int = 0
    games_played: int = 0
    deal_rate: float | None = None
    low: float | None = None
    """With `high`, the 95% interval of the mean."""
    high: float | None = None
    pareto_efficiency: float | None = None
    """The share of deals that could not have been better for one side at no cost to the other."""
    welfare: float | None = None
    """What the average deal gave both sides together, as a share of the most possible."""


class Run(Struct, kw_only=True):
    prompt: str
    provider: str
    seed: int | None = None
    games: list[Game]
    stats: Stats = msgspec.field(default_factory=Stats)
    elapsed: float = 0
    version: int = 0
    """0 for a file of the harness."""
    name: str = "user"
    against: str = "baseline"
    rule_set: str | None = None
    rules: SplitRules = SplitRules()
    model: str | None = None
    thinking: str | None = None
    usage: Usage | None = None
    stopped: str | None = None
    """Why the run ended before its last game."""


class _Versioned(Struct):
    version: int = 0


def read_run(path: Path) -> Run:
    try:
        text = decode_text(path.read_bytes(), str(path))
        if (version := msgspec.json.decode(text, type=_Versioned).version) > VERSION:
            raise Refusal("bad_message", f"{path} has format version {version}; upgrade Parley to read it")
        return msgspec.json.decode(text, type=Run, strict=False)
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal("bad_message", f"{path} is not a saved run: {error}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


def check_writable(path: Path) -> None:
    """Call before playing, so that a bad path doesn't waste a run."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _draft(path).touch()
        _draft(path).unlink()
    except OSError as error:
        raise Refusal("bad_message", f"can't save to {path}: {error.strerror}") from None
    if path.exists() and not path.is_file():
        raise Refusal("bad_message", f"can't save to {path}: it is not a file")


def write_run(run: Run, path: Path) -> None:
    try:
        _draft(path).write_bytes(msgspec.json.format(msgspec.json.encode(run)) + b"\n")
        _draft(path).replace(path)
    except OSError as error:
        raise Refusal("unavailable", f"can't save to {path}: {error.strerror}") from None


def _draft(path: Path) -> Path:
    return path.parent / f".{path.name}.{os.getpid()}"
