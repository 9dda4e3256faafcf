"""A process that plays batches. Every entrant is loaded into it, each with its own imports.

It only spots trouble. The run's own referee, which has a process and a fair clock for each of the user's
files, then plays the match again.
"""

import faulthandler
import gc
import os
import pickle
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from parley_arena.entrants.children import answer_requests, scratch_folder
from parley_arena.entrants.entrant import Entrant
from parley_arena.entrants.loader import load_entrant
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.sandbox.child import prepare_to_load
from parley_arena.entrants.sandbox.usage import measure
from parley_arena.entrants.specs import Spec
from parley_arena.runs.batches.messages import Batch, Report, Setup, unpacked
from parley_arena.runs.batches.referee import BatchReferee, most_processes
from parley_protocol.errors import Refusal
from parley_protocol.helpers.imports import OwnImports
from parley_protocol.names import clean_name
from parley_protocol.plugins import GAME_FILES, Plugins, rule_set_name
from parley_sdk import StopPlaying
from parley_server.referee.matches.log import MatchLog, Play, Ticket
from parley_server.referee.rulebook import Rulebook

_REARM_SECONDS = 0.1
_SHARED_IMPORTS = nullcontext()


class _Watchdog:
    """Ends this process if it is not fed in time, even while a bot holds the GIL."""

    def __init__(self) -> None:
        self._fed_at = 0.0
        self._nowhere = os.open(os.devnull, os.O_WRONLY)

    def feed(self, seconds: float) -> None:
        if (now := time.monotonic()) - self._fed_at > _REARM_SECONDS:
            self._fed_at = now
            faulthandler.dump_traceback_later(seconds + _REARM_SECONDS, file=self._nowhere, exit=True)

    def rest(self) -> None:
        self._fed_at = 0
        faulthandler.cancel_dump_traceback_later()


class _Host(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._watchdog = _Watchdog()
        self._entrants: dict[str, Entrant] = {}
        self._imports: dict[str, OwnImports] = {}
        self._root: Path | None = None
        """Of the files that were shipped."""
        self._missed: list[str] = []
        self._referee: BatchReferee | None = None

    def answer(self, batch: Batch) -> Report:
        report = self._play(batch)
        if self._missed:
            advice = "name it or its folder in a string in the code"
            return Report(
                refusal=("bad_file", f"a bot reads {self._missed[0]}, which was not shipped; {advice}")
            )
        return report

    def _play(self, batch: Batch) -> Report:
        try:
            self._load(batch.setup)
        except ImportError as error:
            return Report(trouble=str(error))
        except Refusal as refusal:
            return Report(refusal=(refusal.code, refusal.message))
        traits = {name: each.traits for name, each in self._entrants.items()}
        report = Report(traits=traits, most_processes=most_processes(self._entrants.values()))
        began, before = time.monotonic(), _wanted_cpu_seconds()
        for ticket, played_before in batch.matches:
            match_began = time.monotonic()
            try:
                report.logs += filter(None, [self._play_match(batch.setup, ticket, played_before)])
            except StopPlaying as stop:
                report.stopped = str(stop)
                break
            except Exception as error:
                report.trouble, self._referee = f"{type(error).__name__}: {error}", None
                report.lost_seconds += time.monotonic() - match_began
        self._watchdog.rest()
        elapsed = time.monotonic() - began
        if batch.setup.start_seconds is not None:
            # Only a command can play other matches while a bot waits.
            report.lost_seconds = max(report.lost_seconds, elapsed - (_wanted_cpu_seconds() - before))
        report.busy_seconds = elapsed - report.lost_seconds
        return report

    def _play_match(self, setup: Setup, ticket: Ticket, played_before: Sequence[Play]) -> MatchLog | None:
        is_timed, allowed = setup.start_seconds is not None, setup.state.settings.move_seconds

        def watched(name: str) -> AbstractContextManager[object]:
            if is_timed:
                self._watchdog.feed(allowed)
            return self._imports.get(name, _SHARED_IMPORTS)

        if not self._referee:
            self._referee = BatchReferee(
                setup.state, self._entrants.values(), is_timed, setup.raise_errors, watched
            )
        log = self._referee.play(ticket, played_before)
        if log and any(play.ms > 1000 * allowed for play in log.plays[len(played_before) :]):
            raise TimeoutError(f"a move took over {allowed:g} s")
        return log

    def _load(self, setup: Setup) -> None:
        if not (wanted := [name for name in (*setup.specs, *setup.objects) if name not in self._entrants]):
            return
        if setup.version != (here := version("parley-arena")):
            raise Refusal("conflict", f"a worker has Parley {here}, and this run needs {setup.version}")
        if setup.files is not None:
            self._root = self._root or self.enter_context(scratch_folder())
            setup = unpacked(setup, self._root.resolve(), self._missed.append)
        os.chdir(setup.folder)
        sys.path += [entry for entry in setup.search_path if entry not in sys.path]
        os.environ[GAME_FILES] = ",".join(setup.game_files)
        if setup.rule_set:
            rule_set_name(_unpickled(setup.rule_set, "the game"))
        rulebook = Rulebook(setup.state, Plugins())
        for name in wanted:
            if setup.start_seconds:
                self._watchdog.feed(setup.start_seconds)
            try:
                self._entrants[name] = replace(self._loaded(name, setup, rulebook), name=name)
            except Refusal as refusal:
                if type(refusal.__context__) is ImportError and len(self._imports) > 1:
                    # Perhaps only because it shares this process: a compiled module can't be loaded twice.
                    raise refusal.__context__ from None
                raise Refusal(refusal.code, f"{name} can't play: {refusal.message}") from None
            finally:
                self._watchdog.rest()
        # Play makes many short-lived objects and few cycles, so the collector can rest.
        gc.freeze()
        gc.set_threshold(20_000)

    def _loaded(self, name: str, setup: Setup, rulebook: Rulebook) -> Entrant:
        if not (given := setup.specs.get(name)):
            return load_entrant(_unpickled(setup.objects[name], "it"), ModelOptions(), rulebook)
        if not (spec := Spec.parse(given)).is_code:
            return load_entrant(given, ModelOptions(), rulebook)
        with self._imports.setdefault(clean_name(name), OwnImports()):
            prepare_to_load(spec.source)
            return load_entrant(given, ModelOptions(), rulebook)


def _unpickled(data: bytes, what: str) -> Any:
    try:
        return pickle.loads(data)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise Refusal("bad_file", f"{what} can't be loaded in another process: {cause}") from None


def _wanted_cpu_seconds() -> float:
    """Spent computing, or queueing for a CPU."""
    usage = measure(os.getpid())
    return max(usage.cpu_seconds, time.process_time()) + usage.queued_seconds


def main() -> None:
    with _Host() as host:
        answer_requests(lambda line: msgspec.json.encode(host.answer(msgspec.json.decode(line, type=Batch))))
