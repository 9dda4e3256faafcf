"""The token that proves who hosts a server."""

import os
from pathlib import Path

from parley_protocol.errors import Refusal
from parley_sdk.tokens import home, remembered_secret


def host_token_file() -> Path:
    return home() / "host-token"


def host_token(create: bool = False) -> str:
    token = os.environ.get("PARLEY_HOST_TOKEN")
    if not token and (create or host_token_file().exists()):
        token = remembered_secret(host_token_file())
    if not token:
        raise Refusal(
            "unauthorized", "no host token: set PARLEY_HOST_TOKEN, or run this where the server runs"
        )
    return token
