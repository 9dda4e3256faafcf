"""A run: one strategy's games, in any game. These types are a stored format."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from parley_arena.results.prompts import Asked, Player
from parley_bots.llm import Usage
from parley_protocol.records import MatchRecord
from parley_protocol.usage import UsageTotal

VERSION = 2

Score = Annotated[float, Meta(ge=-1e18, le=1e18)]


class Game(Struct, kw_only=True):
    number: int | None = None
    """Its place among the games that were planned against its opponent, from 0. It fixes the scenario."""
    against: str
    user_role: str
    """The strategy's seat."""
    user_score: Score | None
    """Null if another seat forfeited."""
    baseline_score: Score | None
    """The opponent's; the mean, if it had several seats."""
    deal_reached: bool
    pareto_optimal: bool | None = None
    welfare: float | None = None
    """What the deal gave all sides together, as a share of the most possible."""
    match: MatchRecord
    moves: list[Any]
    """One for each of the match's turns."""
    prompts: list[Asked] = []

    @property
    def is_spoiled(self) -> bool:
        """The provider lost some side a turn, so the score is not the strategy's alone."""
        return any(turn.fault == "provider" for turn in self.match.turns)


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
    """The share of deals that could not have been better for one side at no cost to another."""
    welfare: float | None = None
    usage: UsageTotal | None = None
    """Of the strategy's own moves."""
    not_a_result: str | None = None
    """If this is set, it says why the figures of the scores are null."""


class Heading(Struct, kw_only=True):
    """All of a run but its games, which is the same in every version."""

    prompt: str
    provider: str = "none"
    seed: int | None = None
    elapsed: float = 0
    version: int = 0
    """0 for a file of the Negotiation Challenge's harness."""
    name: str = "user"
    against: str = "baseline"
    rule_set: str | None = None
    rules: dict[str, Any] = {}
    fixed_scenarios: int = 0
    """How many scenarios the games went through; 0 if each drew its own."""
    move_seconds: float | None = None
    model: str | None = None
    thinking: str | None = None
    players: dict[str, Player] = {}
    """By name, those that were prompts."""
    usage: Usage | None = None
    """Of every seat."""
    stopped: str | None = None
    """Why the run ended before its last game."""


class Run(Heading, kw_only=True):
    games: list[Game]
    stats: Stats = msgspec.field(default_factory=Stats)
