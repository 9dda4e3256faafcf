"""A command's entrants, each file in a process of its own and each entry that was handed in in a sandbox."""

import sys
import tempfile
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.running import running
from parley_arena.entrants.sandbox.bubblewrap import UNCONFINED, Sandbox
from parley_arena.entrants.sandbox.log import Log
from parley_arena.entrants.sandbox.messages import Setup
from parley_arena.entrants.sandbox.program import JAVASCRIPT, Limits, Program, host_command
from parley_arena.entrants.sandbox.runner import Runner
from parley_arena.entrants.sandbox.runtime import find_python
from parley_arena.entrants.specs import AnyEntrant, Names, ProgramEntrant, Spec, load_entrant, shortened
from parley_arena.entrants.submissions.batch import may_be_a_class, names_of, submissions_in, usual_bot
from parley_arena.entrants.submissions.entry import unpack_files
from parley_arena.entrants.submissions.files import File, files_at
from parley_arena.entrants.submissions.program import program_of
from parley_arena.hosting.process import allow_many_open_files, command_loop
from parley_arena.runs.settings import rulebook_of
from parley_protocol.errors import Refusal
from parley_protocol.names import clean_name, is_house
from parley_protocol.tournaments import Settings
from parley_server.referee.state import Rulebook

T = TypeVar("T")

_OWN_START_SECONDS = 120
_UNPACKED_GB = 4
_NOT_THE_ENTRYS_FAULT = ("bad_setting", "unavailable")


@dataclass(frozen=True)
class ProcessOptions:
    in_process: bool = False
    """The user's own Python bots share this process, where a debugger can reach them."""
    python: str | None = None
    memory_mb: int = Limits.memory_mb
    start_seconds: float | None = None


class Loader:
    """The processes belong to its event loop, so they are played through `run`. They end with the block."""

    def __init__(
        self,
        models: ModelOptions,
        options: ProcessOptions,
        warn: Callable[[str], None],
        echo: Callable[[str, str], None] | None = None,
        own_folders: Iterable[Path] = (),
    ) -> None:
        """`echo` gets an entry's name and what it prints. `own_folders` are the command's, and no entries."""
        self.left_out: dict[str, str] = {}
        """The cause for each entry that was handed in and can't play."""
        self.logs: dict[str, Log] = {}
        """Of every entry that was handed in."""
        self.models = models
        self._options = options
        self._warn = warn
        self._echo = echo
        self._private = [folder.resolve() for folder in own_folders]
        self._unpacked_bytes = 0
        self._processes = AsyncExitStack()
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        allow_many_open_files()
        self._run = self._resources.enter_context(command_loop())
        self._scratch = Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="parley-")))
        self._resources.callback(lambda: self._run(self._processes.aclose()))
        return self

    def __exit__(self, *failure: Any) -> None:
        self._resources.__exit__(*failure)
        for log in self.logs.values():
            log.close()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """As `run_async`."""
        return self._run(self.models.closing_after(work))

    def load(self, text: str, settings: Settings) -> AnyEntrant:
        """One entrant, ready to play. Raises `Refusal` if it can't."""
        spec, rulebook = Spec.parse(text), rulebook_of(settings)
        if spec.is_handed_in:
            self._private.append(Path(spec.source))
            entrant = self._unpack(_whole(spec), Names(self.logs).take(spec.name), settings, rulebook)
        else:
            entrant = self._own(text, spec.name, rulebook)
        if started := self._start([entrant], rulebook):
            return started[0]
        raise Refusal("bad_file", f"{spec.source} can't play: {self.left_out[entrant.name]}")

    def load_all(self, texts: Sequence[str], settings: Settings) -> list[tuple[str, AnyEntrant]]:
        """Those that can play, under distinct names, each with its SPEC. A folder stands for its entries."""
        rulebook, names, loaded = rulebook_of(settings), Names(), list[tuple[str, AnyEntrant]]()
        specs = {text: Spec.parse(text) for text in texts}
        own_folders = list(self._private)
        self._private += [Path(spec.source) for spec in specs.values() if spec.is_handed_in]
        for text in texts:
            if not (spec := specs[text]).is_handed_in:
                loaded.append((text, self._own(text, names.take(spec.name), rulebook)))
                continue
            entries = self._entries(spec, own_folders, is_alone=len(texts) == 1)
            names.reserve(wanted for wanted, _ in entries)
            for wanted, files in entries:
                if (name := names.take(wanted)) != wanted:
                    self._warn(f"{wanted}, of {spec.source}, plays as {name}, since its name is taken.")
                try:
                    loaded.append((text, self._unpack(files, name, settings, rulebook)))
                except Refusal as refusal:
                    if refusal.code in _NOT_THE_ENTRYS_FAULT:
                        raise
                    self.left_out[name] = refusal.message
        started = {each.name: each for each in self._start([each for _, each in loaded], rulebook)}
        return [(text, started[each.name]) for text, each in loaded if each.name in started]

    def _entries(self, spec: Spec, without: list[Path], is_alone: bool) -> list[tuple[str, Iterable[File]]]:
        submissions = submissions_in(Path(spec.source), without)
        bot = None if spec.settings or is_alone else usual_bot(submissions)
        if bot and may_be_a_class(submissions):
            self._warn(
                f"{spec.source} plays as one entry, since it has a {bot}. If it is a class, rename that."
            )
        if bot or spec.settings:
            return [(_showable(spec.name), _whole(spec))]
        if gathered := sum(each.is_gathered for each in submissions):
            self._warn(f"Put together by the author in their filenames: {gathered} of the entries.")
        return [
            (_showable(name), each.files)
            for name, each in zip(names_of(submissions), submissions, strict=True)
        ]

    def _own(self, text: str, name: str, rulebook: Rulebook) -> AnyEntrant:
        spec = Spec.parse(text)
        if not spec.is_code or (self._options.in_process and not spec.source.endswith(JAVASCRIPT)):
            return replace(load_entrant(text, self.models, rulebook), name=name)
        setup = Setup(spec.source, spec.arguments, name, seed=None, handed_in=False)
        command, seconds = (
            host_command(setup, self._python),
            self._options.start_seconds or _OWN_START_SECONDS,
        )
        return ProgramEntrant(name, Runner(Program(name=name, command=command, start_seconds=seconds)))

    def _unpack(self, files: Iterable[File], name: str, settings: Settings, rulebook: Rulebook) -> AnyEntrant:
        if self._options.in_process:
            raise Refusal("bad_setting", "--in-process is for your own files; name the bot's file instead")
        log = self.logs[name] = Log(partial(self._echo, name)) if self._echo else Log()
        if is_house(name):
            raise Refusal("bad_file", "only a house bot's name may begin like this one")
        entry = unpack_files(files, self._scratch / str(len(self.logs)))
        self._unpacked_bytes += entry.size
        if self._unpacked_bytes > _UNPACKED_GB << 30:
            raise Refusal("bad_setting", f"the entries together are larger than {_UNPACKED_GB} GB, unpacked")
        if entry.kind != "prompt":
            program = program_of(entry, name, self._sandbox, rulebook, log, settings.seed)
            return ProgramEntrant(name, Runner(program))
        # Under a name of ours, since one that a student chose could pass for a SPEC's settings.
        prompt = (entry.folder / entry.main).rename(entry.folder / "prompt.txt")
        try:
            return replace(load_entrant(str(prompt), self.models, rulebook), name=name)
        except Refusal as refusal:
            raise Refusal("bad_file", refusal.message.replace(str(prompt), entry.main)) from None

    def _start(self, entrants: list[AnyEntrant], rulebook: Rulebook) -> list[AnyEntrant]:
        started, left_out = self._run(self._processes.enter_async_context(running(entrants, rulebook)))
        self.left_out |= left_out
        return started

    @cached_property
    def _python(self) -> str:
        return find_python(self._options.python).executable if self._options.python else sys.executable

    @cached_property
    def _sandbox(self) -> Sandbox:
        options = self._options
        limits = Limits(options.memory_mb, start_seconds=options.start_seconds or Limits.start_seconds)
        sandbox = Sandbox(options.python, limits, self._private)
        if sandbox.problem:
            self._warn(f"Entries run with no sandbox, since {sandbox.problem}. They {UNCONFINED}.")
        return sandbox


def _whole(spec: Spec) -> Iterable[File]:
    if spec.arguments:
        raise Refusal("bad_setting", f"{spec.source} takes no {', '.join(spec.arguments)}; only name")
    return files_at(Path(spec.source).resolve())


def _showable(name: str) -> str:
    """A file may have a name that an entrant may not."""
    printable = "".join(each if each.isprintable() or each.isspace() else "\ufffd" for each in name)
    return clean_name(shortened(" ".join(printable.split())) or "\ufffd")
