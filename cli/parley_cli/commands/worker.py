"""`parley worker`."""

import logging
import os
import signal
import sys
import threading
from functools import cache, partial
from typing import Annotated

import typer

from parley_arena.entrants.loader import ProcessOptions
from parley_arena.entrants.models import ModelOptions
from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.entrants.sandbox.program import Limits
from parley_arena.hosting.api import Api, as_host, route
from parley_arena.hosting.process import run_async
from parley_arena.results.tables import describe_usage
from parley_arena.worker.every_tournament import EveryTournament
from parley_arena.worker.tournament import Worker
from parley_cli.models import with_model_options
from parley_cli.options import MemoryOption, PythonOption, ServerOption, StartOption, UnsandboxedOption
from parley_cli.output.terminal import say, show_warnings
from parley_protocol.errors import Refusal
from parley_protocol.hosted import Budget, Cap
from parley_protocol.tournaments import TournamentInfo
from parley_sdk import StopPlaying
from parley_sdk.address import DEFAULT_SERVER


@partial(with_model_options, but=("max_calls", "prompt_length"))
def worker(
    id: Annotated[str | None, typer.Argument(help="One tournament; every one, if left out.")] = None,
    server: ServerOption = DEFAULT_SERVER,
    max_calls: Annotated[
        int | None,
        typer.Option(min=0, help="Cap the model calls of the whole event. The server remembers it."),
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Print the most calls it can take, and stop.")
    ] = False,
    python: PythonOption = None,
    memory_mb: MemoryOption = Limits.memory_mb,
    start_seconds: StartOption = None,
    allow_unsandboxed: UnsandboxedOption = False,
    servers_own: Annotated[bool, typer.Option("--servers-own", hidden=True)] = False,
    *,
    options: ModelOptions,
) -> None:
    """Play prompts on the host's key, and run uploads, in place of the server's own worker."""
    show_warnings()
    logging.getLogger(Worker.__module__).setLevel(logging.WARNING if servers_own else logging.INFO)
    load_model, concurrency = options.settings_for, options.concurrency
    find_sandbox = cache(
        ProcessOptions(python=python, memory_mb=memory_mb, start_seconds=start_seconds).sandbox
    )

    def load_sandbox() -> Sandbox:
        find_sandbox().require(allow_unsandboxed)
        return find_sandbox()

    api = as_host(server)
    if id is None:
        if estimate or max_calls is not None:
            raise typer.BadParameter("each tournament has a cap of its own, so give its id")
        if servers_own:
            threading.Thread(target=_end_with_the_server, daemon=True).start()
        api.get(route("host"), dict)
        say(f"Playing the prompts and uploads of every tournament at {api.url}.")
        run_async(EveryTournament(api, load_model, concurrency, load_sandbox, servers_own).run())
        return
    takes = api.get(route("tournaments", id), TournamentInfo).settings
    sandbox = load_sandbox() if takes.uploads and not estimate else None
    settings = None
    if takes.prompts or estimate or max_calls is not None:
        budget = _budget(api, id, max_calls)
        print(_describe(id, budget), flush=True)
        if estimate:
            return
        if budget.cap is None:
            raise Refusal("bad_message", "set a cap on model calls first, with --max-calls N")
        settings = load_model()
        say(f"Playing them with {settings.model} from the start of {id} until its end.")
    if sandbox:
        say(f"Each upload gets its trial at once, and plays from the start of {id} until its end.")
    player = Worker(api, id, settings, concurrency, sandbox)
    try:
        run_async(player.run())
    except StopPlaying as stop:
        waiting = "Prompts and uploads" if sandbox else "Prompted matches"
        raise Refusal("unavailable", f"{stop} {waiting} wait until a worker runs again.") from None
    finally:
        if player.session.model:
            print(describe_usage(player.session.model.usage))
    print(f"{id} is over.")


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _budget(api: Api, tournament: str, cap: int | None) -> Budget:
    path = route("tournaments", tournament, "budget")
    return api.get(path, Budget) if cap is None else api.call("PUT", path, Budget, Cap(cap))


def _describe(tournament: str, budget: Budget) -> str:
    most = "no bound" if budget.most_calls is None else f"{budget.most_calls:,}"
    cap = "not set" if budget.cap is None else f"{budget.cap:,}"
    return (
        f"Prompt-only entrants in {tournament}: {len(budget.entrants):,}\n"
        f"Most model calls: {most}\nCap: {cap}\nCalls so far: {budget.calls:,}"
    )
