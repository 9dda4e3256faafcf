"""Calling the API as an entrant, with the token that their bot uses."""

from typing import Annotated

import typer

from parley_arena.hosting.api import Api, route
from parley_protocol.errors import Refusal
from parley_protocol.rosters import Me
from parley_sdk.tokens import bot_token

NameOption = Annotated[str | None, typer.Option(help="The name that your bot plays under.")]
TokenOption = Annotated[
    str | None, typer.Option(envvar="PARLEY_TOKEN", help="From the host; else the one remembered for --name.")
]
CodeOption = Annotated[str | None, typer.Option(help="The tournament's entry code, if it has one.")]


def as_entrant(server: str, name: str | None, token: str | None) -> Api:
    token = token or (bot_token(server, name) if name else None)
    if not token:
        raise Refusal("unauthorized", "give --token, or the --name that your bot used on this machine")
    if not (token.isascii() and token.isprintable()) or token != token.strip():
        raise Refusal(
            "unauthorized", "the token has a stray space, quote or invisible character; copy it again"
        )
    return Api(server, token)


def sign_up(
    server: str,
    tournament: str,
    name: str | None,
    token: str | None,
    code: str | None,
    role: str | None = None,
) -> None:
    if code and not name:
        raise typer.BadParameter("--code needs --name")
    if code:
        body = {"name": name, "code": code, "role": role}
        as_entrant(server, name, token).post(route("tournaments", tournament, "sign-up"), Me, body)
