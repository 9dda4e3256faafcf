"""Tokens that are made once and then remembered."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_sdk.address import http_url, is_local


def home() -> Path:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return Path(os.environ.get("PARLEY_HOME") or config / "parley")


def remembered_secret(path: Path) -> str:
    """The file's text, or a new secret that is now in the file, readable by its owner alone."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            handle, draft = tempfile.mkstemp(dir=path.parent)
            with os.fdopen(handle, "w") as file:
                file.write(secrets.token_hex(24))
            # A link is all or nothing, so two processes that start together agree on one secret.
            with suppress(FileExistsError):
                os.link(draft, path)
            Path(draft).unlink()
        return path.read_text().strip()
    except OSError as error:
        advice = "set PARLEY_HOME to a folder that you can write, or give a token yourself"
        raise Refusal("unavailable", f"can't keep a token in {path}: {error.strerror}; {advice}") from None


def bot_token(server: str, name: str) -> str:
    """One for each machine and name, so that no server learns a token that another accepts."""
    machine = "localhost" if is_local(server) else urlsplit(http_url(server)).hostname
    label = hashlib.sha256(f"{machine} {name_key(name)}".encode()).hexdigest()[:24]
    return remembered_secret(home() / "tokens" / label)
