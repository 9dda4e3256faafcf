"""The `.env` file in the current folder."""

import io
from pathlib import Path

from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text


def read_env_file() -> dict[str, str]:
    """The variables that have a value; none, if there is no file."""
    path = Path(".env")
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        values = dotenv_values(stream=io.StringIO(decode_text(path.read_bytes(), ".env")))
    except (OSError, ValueError) as error:
        raise Refusal("bad_file", f"can't read .env: {error}") from None
    return {name: value for name, value in values.items() if value}
