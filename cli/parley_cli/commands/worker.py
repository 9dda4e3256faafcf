"""`parley submit` and `parley worker`: the entrant's and the host's side of a prompt-only entry."""

from typing import Annotated

import typer

from parley_arena.host_token import host_token
from parley_arena.http_client import Api, route
from parley_arena.loop import run_async
from parley_arena.worker import Worker
from parley_bots.llm import ModelSettings
from parley_bots.prompted import read_strategy
from parley_cli import models
from parley_cli.entrant import NameOption, TokenOption, as_entrant
from parley_cli.options import ServerOption
from parley_cli.terminal import plain, show_warnings
from parley_cli.usage_report import describe_usage
from parley_protocol.errors import Refusal
from parley_protocol.prompts import Budget, Cap, Prompt, Submission
from parley_sdk import StopPlaying
from parley_sdk.address import DEFAULT_SERVER


def submit(
    prompt: Annotated[str, typer.Argument(help="A strategy prompt's file.")],
    tournament: Annotated[str, typer.Option(help="The tournament to enter.")],
    server: ServerOption = DEFAULT_SERVER,
    name: NameOption = None,
    token: TokenOption = None,
) -> None:
    """Enter a strategy prompt, for the host to play on the host's key. Submit again to replace it."""
    submission = Submission(read_strategy(prompt, limit=None), name)
    path = route("tournaments", tournament, "prompt")
    entry = as_entrant(server, name, token).call("PUT", path, Prompt, submission)
    if not entry.admitted:
        print(
            plain(
                f"{tournament} has started. The prompt is kept, and plays once the host admits {entry.name}."
            )
        )
    else:
        fate = "is final" if entry.frozen else "can be replaced until the start"
        print(plain(f"{entry.name} has entered {tournament}. The prompt {fate}."))


def worker(
    id: Annotated[str, typer.Argument(help="A tournament that allows prompts.")],
    server: ServerOption = DEFAULT_SERVER,
    max_calls: Annotated[
        int | None,
        typer.Option(min=0, help="Cap the model calls of the whole event. The server remembers it."),
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Print the most calls it can take, and stop.")
    ] = False,
    provider: models.Provider = None,
    model: models.Name = None,
    thinking: models.Thinking = None,
    base_url: models.BaseUrl = None,
    temperature: models.Temperature = None,
    max_tokens: models.MaxTokens = None,
    price: models.Price = None,
    concurrency: models.Concurrency = None,
) -> None:
    """Play a tournament's prompt-only entrants on the host's key, until it is over."""
    show_warnings()
    api, path = Api(server, host_token()), route("tournaments", id, "budget")
    budget = api.get(path, Budget) if max_calls is None else api.call("PUT", path, Budget, Cap(max_calls))
    print(_describe(id, budget), flush=True)
    if estimate:
        return
    if budget.cap is None:
        raise Refusal("bad_message", "set a cap on model calls first, with --max-calls N")
    settings = ModelSettings.load(
        provider, model, thinking, base_url, temperature=temperature, max_tokens=max_tokens, price=price
    )
    player = Worker(server, host_token(), id, settings, concurrency)
    print(f"Playing them with {settings.model} from the start of {id} until its end.", flush=True)
    try:
        run_async(player.run())
    except StopPlaying as stop:
        raise Refusal("unavailable", f"{stop} Prompted matches wait until a worker runs again.") from None
    finally:
        print(describe_usage(player.usage, settings.price and player.usage.cost(settings.price)))
    print(f"{id} is over.")


def _describe(tournament: str, budget: Budget) -> str:
    most = "no bound" if budget.most_calls is None else f"{budget.most_calls:,}"
    cap = "not set" if budget.cap is None else f"{budget.cap:,}"
    return (
        f"Prompt-only entrants in {tournament}: {len(budget.entrants):,}\n"
        f"Most model calls: {most}\nCap: {cap}\nCalls so far: {budget.calls:,}"
    )
