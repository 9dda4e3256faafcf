"""Making entrants of SPECs and of objects. Nothing here starts a process."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import msgspec

from parley_arena.entrants.children import scratch_folder
from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.luck import reseed
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.negmas import adapted
from parley_arena.entrants.own_files import code_hash
from parley_arena.entrants.python_bots import load_bot, require_plays, traits_of
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.sandbox.program import Limits, Log, Program, Setup, host_command
from parley_arena.entrants.sandbox.runtime import find_python
from parley_arena.entrants.specs import Names, Spec, is_prompt, shortened
from parley_arena.entrants.submissions.batch import may_be_a_class, names_of, submissions_in, usual_bot
from parley_arena.entrants.submissions.entry import unpack_files
from parley_arena.entrants.submissions.files import Author, File, files_at
from parley_arena.entrants.submissions.program import entrant_of
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.names import clean_name, is_house
from parley_protocol.plugins import Plugins
from parley_sdk import Bot
from parley_server.export.lines import ModelPlayer, Origin
from parley_server.referee.rulebook import Rulebook

Given = str | Bot
"""A SPEC, or the bot itself."""

_OWN_START_SECONDS = 120
_UNPACKED_GB = 4
_NOT_THE_ENTRYS_FAULT = ("bad_setting", "unavailable", "forbidden")


@dataclass(frozen=True)
class ProcessOptions:
    """Where the entrants' code runs, and what happens when it fails."""

    in_process: bool = False
    """The user's own Python bots share this process, where a debugger can reach them."""
    python: str | None = None
    memory_mb: int = Limits.memory_mb
    start_seconds: float | None = None
    allow_unsandboxed: bool = False
    raise_errors: bool = False
    jobs: int | None = None
    """The most batches that are played at once. With None, one here, or as many as the executor takes."""
    executor: Executor | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise Refusal("bad_setting", f"jobs is a number of processes, 1 or more, and not {self.jobs}")

    @property
    def own_start_seconds(self) -> float:
        return self.start_seconds or _OWN_START_SECONDS

    def sandbox(self, private: Iterable[Path] = ()) -> Sandbox:
        limits = Limits(self.memory_mb, start_seconds=self.start_seconds or Limits.start_seconds)
        return Sandbox(self.python, limits, private)


def load_entrant(given: Given, models: ModelOptions, rulebook: Rulebook | None = None) -> Entrant:
    """One that plays in this process. With a rulebook, a bot that doesn't play its game is refused."""
    if rulebook and (seed := rulebook.state.settings.seed) is not None:
        # What it draws as it loads is then the same in any process.
        reseed(b"%d" % seed)
    plugins = Plugins()
    if isinstance(given, str):
        spec = Spec.parse(given)
        name, bot = spec.name, _bot_of(spec, models, rulebook)
    else:
        name, bot = getattr(given, "__name__", type(given).__name__), adapted(given)
    try:
        traits = traits_of(bot, plugins, rulebook.game if rulebook else None)
    except TypeError as error:
        raise Refusal("bad_file", f"{given}: {error}" if isinstance(given, str) else str(error)) from None
    if rulebook:
        require_plays(name, traits, rulebook.game.name, plugins)
    return Entrant(name, bot, traits, _origin_of(given if isinstance(given, str) else None, bot))


class Loader(ExitStack):
    """The entrants of one game, under distinct names. What it unpacks is removed when it is closed."""

    def __init__(
        self,
        rulebook: Rulebook,
        models: ModelOptions,
        options: ProcessOptions,
        warn: Callable[[str], None],
        echo: Callable[[str, str], None] | None = None,
        own_folders: Iterable[Path] = (),
        all_given: Iterable[Given] = (),
    ) -> None:
        """`echo` gets an entry's name and what it prints. `own_folders` are the command's, and no entries.

        The sandbox hides those, and every folder among `all_given`.
        """
        super().__init__()
        self.left_out: dict[str, str] = {}
        """The cause for each entry that was handed in and can't play."""
        self.authors: dict[str, Author] = {}
        """Of a learning platform's entries. Their ids are private, and stay out of the export."""
        self.logs: dict[str, Log] = {}
        """Of every entry that was handed in."""
        self.is_unsandboxed = False
        self.rulebook = rulebook
        self._names = Names()
        self._models = models
        self._options = options
        self._warn = warn
        self._echo = echo
        self._own_folders = [folder.resolve() for folder in own_folders]
        specs = (Spec.parse(each) for each in all_given if isinstance(each, str))
        self._private = self._own_folders + [Path(spec.source) for spec in specs if spec.is_handed_in]
        self._unpacked_bytes = 0

    def load(self, given: Given, name: str | None = None) -> Entrant:
        """One entrant, so a folder is one entry. Raises `Refusal` if it can't be had."""
        spec = Spec.parse(given) if isinstance(given, str) else None
        if spec and spec.is_handed_in:
            return self._unpack(_whole(spec), self._names.take(name or spec.name), spec)
        if spec and spec.is_own and (spec.needs_a_process or not self._options.in_process):
            name = self._names.take(name or spec.name)
            command = host_command(Setup(spec.source, spec.arguments, name, handed_in=False), self._python)
            program = Program(name=name, command=command, start_seconds=self._options.own_start_seconds)
            return Entrant(name, InChild(program), origin=_origin_of(str(given), None))
        return self.load_here(given, name)

    def load_here(self, given: Given, name: str | None = None) -> Entrant:
        entrant = load_entrant(given, self._models, self.rulebook)
        return replace(entrant, name=self._names.take(name or entrant.name))

    def load_class(self, spec: Spec, is_alone: bool) -> Iterator[Entrant]:
        """Each entry in a folder or a zip. One that can't be unpacked is left out."""
        entries = self._entries(spec, is_alone)
        self._names.reserve(wanted for wanted, *_ in entries)
        for wanted, files, author in entries:
            if (name := self._names.take(wanted)) != wanted:
                self._warn(f"{wanted}, of {spec.source}, plays as {name}, since its name is taken.")
            if author:
                self.authors[name] = author
            try:
                yield self._unpack(files, name, spec)
            except Refusal as refusal:
                if refusal.code in _NOT_THE_ENTRYS_FAULT:
                    raise
                self.left_out[name] = refusal.message

    def _entries(self, spec: Spec, is_alone: bool) -> list[tuple[str, Iterable[File], Author | None]]:
        submissions = submissions_in(Path(spec.source), self._own_folders)
        bot = None if spec.settings or is_alone else usual_bot(submissions)
        if bot and may_be_a_class(submissions):
            self._warn(
                f"{spec.source} plays as one entry, since it has a {bot}. If it is a class, rename that."
            )
        if bot or spec.settings:
            return [(_showable(spec.name), _whole(spec), None)]
        return [
            (_showable(name), each.files, each.author)
            for name, each in zip(names_of(submissions), submissions, strict=True)
        ]

    def _unpack(self, files: Iterable[File], name: str, spec: Spec) -> Entrant:
        log = self.logs[name] = Log(partial(self._echo, name)) if self._echo else Log()
        self.callback(log.close)
        if is_house(name):
            raise Refusal("bad_file", "only a house bot's name may begin like this one")
        entry = unpack_files(files, self._scratch / str(len(self.logs)))
        self._unpacked_bytes += entry.size
        if self._unpacked_bytes > _UNPACKED_GB << 30:
            raise Refusal("bad_setting", f"the entries together are larger than {_UNPACKED_GB} GB, unpacked")
        origin = Origin(spec=spec.source, sha256=entry.sha256, is_handed_in=True)
        if entry.kind != "prompt":
            return replace(entrant_of(entry, name, self._sandbox, self.rulebook, log), origin=origin)
        # Under a name of ours, since one that a student chose could pass for a SPEC's settings.
        prompt = (entry.folder / entry.main).rename(entry.folder / "prompt.txt")
        try:
            loaded = load_entrant(str(prompt), self._models, self.rulebook)
        except Refusal as refusal:
            raise Refusal("bad_file", refusal.message.replace(str(prompt), entry.main)) from None
        return replace(loaded, name=name, origin=msgspec.structs.replace(origin, model=loaded.origin.model))

    @cached_property
    def _scratch(self) -> Path:
        return self.enter_context(scratch_folder())

    @cached_property
    def _python(self) -> str:
        return find_python(self._options.python).executable if self._options.python else sys.executable

    @cached_property
    def _sandbox(self) -> Sandbox:
        sandbox = self._options.sandbox(self._private)
        sandbox.require(self._options.allow_unsandboxed)
        self.is_unsandboxed = sandbox.problem is not None
        return sandbox


def _origin_of(text: str | None, bot: Bot | None) -> Origin:
    if not isinstance(bot, PromptedBot):
        return Origin(spec=text, sha256=code_hash(Spec.parse(text)) if text else None)
    settings = bot.model.settings
    model = ModelPlayer(
        strategy=bot.strategy,
        provider=settings.provider,
        model=settings.model,
        thinking=settings.thinking,
        temperature=settings.temperature,
        top_p=settings.top_p,
        seed=settings.seed,
        max_tokens=settings.max_tokens,
        price=settings.price,
        as_harness=bot.as_harness,
    )
    # Without its settings, which `model` has, and of which an address may hold a password.
    source = text and Spec.parse(text).source
    return Origin(spec=source, sha256=hashlib.sha256(bot.strategy.encode()).hexdigest(), model=model)


def _bot_of(spec: Spec, models: ModelOptions, rulebook: Rulebook | None) -> Bot:
    if is_prompt(spec.source):
        return models.prompted(spec.source, spec.arguments, rulebook.config if rulebook else None)
    if spec.needs_a_process:
        raise Refusal(
            "bad_file", f"{spec.source} needs a process of its own: use parley run, test, compare or bot"
        )
    return load_bot(spec.source, spec.arguments)


def _whole(spec: Spec) -> Iterable[File]:
    if spec.arguments:
        raise Refusal("bad_setting", f"{spec.source} takes no {', '.join(spec.arguments)}; only name")
    return files_at(Path(spec.source).resolve())


def _showable(name: str) -> str:
    """A file may have a name that an entrant may not."""
    printable = "".join(each if each.isprintable() or each.isspace() else "\ufffd" for each in name)
    return clean_name(shortened(" ".join(printable.split())) or "\ufffd")
