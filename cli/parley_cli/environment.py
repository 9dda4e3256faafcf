"""Settings from a `.env` file in the current folder."""

import io
import os
from pathlib import Path

from parley_protocol.errors import Refusal
from parley_protocol.text import decode_text


def load_env_file() -> None:
    """The real environment wins. Only `PARLEY_` names are taken; a model's key is read where it is used."""
    path = Path(".env")
    if not path.is_file():
        return
    from dotenv import dotenv_values

    try:
        values = dotenv_values(stream=io.StringIO(decode_text(path.read_bytes(), ".env")))
        for name, value in values.items():
            if name.startswith("PARLEY_") and value and not os.environ.get(name):
                os.environ[name] = value
    except (OSError, ValueError) as error:
        raise Refusal("bad_message", f"can't read .env: {error}") from None
