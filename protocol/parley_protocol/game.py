"""The interface of a game plugin (entry-point group `parley.games`)."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Generic, Literal, Self, TypeVar

import msgspec
from msgspec import Struct

from parley_protocol.debrief import Proposal, Stakes
from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text, naming
from parley_protocol.narration import Narrator
from parley_protocol.prompter import Prompter
from parley_protocol.scenario_sets import ScenarioReading

Seat = str
PARTY = "party"

Config = TypeVar("Config")
Scenario = TypeVar("Scenario")
State = TypeVar("State")
View = TypeVar("View")
Move = TypeVar("Move")


class IllegalMove(Exception):
    """Raised by `Game.check`. The message goes to the bot, so say what to change."""


class Outcome(Struct, frozen=True):
    ending: Literal["deal", "no_deal"]
    scores: dict[Seat, float]


class Public(Struct, frozen=True):
    """What every seat knows, and therefore all that a spectator sees of a live match."""

    setup: Any
    history: Sequence[Any]


class Encoding(ABC):
    """How a game is put to a learning agent: views as numbers, and moves as numbered actions."""

    features: int
    """The length of every observation."""
    actions: int

    @abstractmethod
    def observe(self, view: Any) -> Sequence[float]: ...

    @abstractmethod
    def mask(self, view: Any) -> Sequence[bool]:
        """Whether each action is legal. On a seat's turn, at least one is."""

    @abstractmethod
    def move(self, view: Any, action: int) -> Any: ...

    def covering(self, other: Self) -> Self:
        """One that also serves the scenario of `other`, for a set of scenarios."""
        raise ValueError("its encoding has no `covering`, so it takes one scenario and no set")


class Game(ABC, Generic[Config, Scenario, State, View, Move]):
    """The rules of a game, as pure functions: no I/O, no clock, no randomness but `rng`.

    Config, Scenario, View and Move are msgspec types. The config is public; the scenario holds the
    secrets. States and views are never changed in place.
    """

    name: str
    config_type: type[Config]
    scenario_type: type[Scenario]
    view_type: type[View]
    move_type: type[Move]
    renderer: Path | None = None
    """The ES module for the pages. If its folder is named `web`, the whole folder is served."""
    starter: Path | None = None
    """The folder of the bots that `parley new` copies: `python/*.in` and `javascript/*.in`."""
    narrator: type[Narrator] = Narrator
    prompter: type[Prompter] = Prompter

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A variant of a game may change fields that its parent never does.
        if "changes" not in vars(cls):
            setattr(cls, "changes", Game.changes)  # noqa: B010

    @abstractmethod
    def seats(self, config: Config) -> Mapping[Seat, str]:
        """Each seat's role, in seat order. Ordinary players have the role `PARTY`."""

    @abstractmethod
    def deal(self, config: Config, rng: Random) -> Scenario: ...

    @abstractmethod
    def start(self, config: Config, scenario: Scenario) -> State: ...

    @abstractmethod
    def to_move(self, state: State) -> tuple[Seat, ...]:
        """One seat when offers alternate, several in a sealed phase."""

    @abstractmethod
    def view(self, state: State, seat: Seat) -> View: ...

    @abstractmethod
    def public(self, state: State) -> Public: ...

    @abstractmethod
    def check(self, view: View, move: Move) -> None:
        """Raise `IllegalMove` if need be. It sees only the view, so its reason can't leak a secret."""

    @abstractmethod
    def step(self, state: State, moves: Mapping[Seat, Move]) -> State: ...

    @abstractmethod
    def outcome(self, state: State) -> Outcome | None: ...

    @abstractmethod
    def forfeit_score(self, state: State, seat: Seat) -> float: ...

    @abstractmethod
    def default(self, view: View) -> Move:
        """Played for a seat that ran out of time or tries."""

    @abstractmethod
    def sample(self, view: View, rng: Random) -> Move:
        """Any legal move."""

    @abstractmethod
    def redraw(self, config: Config, scenario: Scenario, seat: Seat, rng: Random) -> Scenario:
        """The scenario with other secrets for `seat`, which is how `parley check-game` finds leaks."""

    def entitled(self, config: Config, viewer: Seat, owner: Seat) -> bool:
        """Whether the rules show `owner`'s secrets to `viewer`."""
        return viewer == owner

    def describe(self, config: Config) -> str:
        """The rules in plain words."""
        return inspect.cleandoc(self.__doc__ or self.name)

    def most_turns(self, config: Config) -> int | None:
        """The most turns that one seat can have in a match, which bounds what a prompt can cost."""
        return None

    def encoding(self, config: Config, fixed: Scenario | None) -> Encoding | None:
        """For `parley_arena.env`, given the host's scenario if any. None asks for the generic one.

        Raise `ValueError` if these rules can't be encoded.
        """
        return None

    def changes(self, view: View, earlier: View) -> Mapping[str, Any] | None:
        """The fields that may differ from the seat's earlier view, with only the new entries of `history`.

        It keeps the turns of a long match small. None sends the whole view. It is not inherited.
        """
        return None

    def mute(self, move: Move) -> Move:
        """The same move without its free text."""
        return move

    def analyse(self, state: State) -> Any:
        """Whatever is worth computing about a finished match. Runs on demand, on a thread."""
        return None

    def debrief_stakes(self, state: State) -> Stakes | None:
        """For a game of two seats, what could be reached in this match's scenario. Runs on a thread."""
        return None

    def debrief_proposals(self, state: State) -> Sequence[Proposal]:
        """A match's proposals, in order. If it ended in a deal, that is the last of them."""
        return ()

    def read_scenario(self, data: bytes, source: str) -> Scenario:
        """Parse a host's scenario file; raise `ValueError` with the cause."""
        text = decode_text(data, source)
        with naming(source):
            return msgspec.json.decode(text, type=self.scenario_type)

    def read_scenarios(self, files: Mapping[str, bytes]) -> list[Scenario]:
        """The scenarios in one or more files, by path and in order. Override it if one takes several."""
        return [self.read_scenario(data, source) for source, data in files.items()]

    def read_files(self, files: Mapping[str, bytes]) -> ScenarioReading:
        """All that can be read in a host's files, and all that can't. Parley calls only this one."""
        reading = ScenarioReading()
        takes_several = type(self).read_scenarios is not Game.read_scenarios
        for group in [files] if takes_several else ({source: data} for source, data in files.items()):
            with reading.attempt():
                reading.scenarios += self.read_scenarios(group)
        return reading

    def own_scenario(self, config: Config) -> Scenario | None:
        """A scenario that these rules play in every match. Like a host's, it is hidden until the end."""
        return None

    def is_case(self, config: Config) -> bool:
        """Whether these rules draw a case to teach, so that the pairs of a lesson's round share one draw."""
        return False

    def adopt(self, config: Config, scenario: Scenario) -> Config:
        """The config that fits a host's fixed scenario; raise `ValueError` if it can't be played."""
        return config

    def deal_fixed(self, config: Config, scenario: Scenario, rng: Random) -> Scenario:
        """One match's copy of a host's fixed scenario, for games that still draw something."""
        return scenario


AnyGame = Game[Any, Any, Any, Any, Any]


@dataclass(frozen=True)
class RuleSet:
    """A game with its settings filled in: what `--game` names and an entry point exports."""

    game: AnyGame
    config: Any
    summary: str
    house: Mapping[str, str] = field(default_factory=dict)
    """The house bot that fills an empty seat, by role."""
    demo: Sequence[str] = ()
    """The house bots that `parley demo` enters. By default, those of `house`."""

    def __post_init__(self) -> None:
        wanted = ("name", "config_type", "scenario_type", "view_type", "move_type")
        if missing := [name for name in wanted if not hasattr(self.game, name)]:
            raise TypeError(f"{type(self.game).__name__} must set {', '.join(missing)}")

    def configure(self, overrides: Mapping[str, Any]) -> Any:
        known = [setting.encode_name for setting in msgspec.structs.fields(self.game.config_type)]
        for name in overrides:
            if name not in known:
                raise Refusal("bad_message", f"there is no rule {name!r}; the rules are {', '.join(known)}")
        # TOML has no null, so "none" switches an optional rule off.
        given = {name: None if value == "none" else value for name, value in overrides.items()}
        try:
            return msgspec.convert(msgspec.to_builtins(self.config) | given, self.game.config_type)
        except msgspec.ValidationError as error:
            raise Refusal("bad_message", f"rules: {error}") from None
