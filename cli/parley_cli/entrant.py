"""Calling the API as an entrant, with the token that their bot uses."""

from typing import Annotated
from urllib.parse import urlencode

import typer

from parley_arena.hosting.api import Api
from parley_protocol.errors import Refusal
from parley_sdk.tokens import bot_token

NameOption = Annotated[str | None, typer.Option(help="The name that your bot plays under.")]
TokenOption = Annotated[
    str | None, typer.Option(envvar="PARLEY_TOKEN", help="From the host; else the one remembered for --name.")
]


def as_entrant(server: str, name: str | None, token: str | None) -> Api:
    token = token or (bot_token(server, name) if name else None)
    if not token:
        raise Refusal("unauthorized", "give --token, or the --name that your bot used on this machine")
    if not (token.isascii() and token.isprintable()) or token != token.strip():
        raise Refusal(
            "unauthorized", "the token has a stray space, quote or invisible character; copy it again"
        )
    return Api(server, token)


def naming(path: str, name: str | None) -> str:
    return f"{path}?{urlencode({'name': name})}" if name else path
