"""The link that signs the host in to the console, once."""

import secrets
import time

from parley_protocol.errors import Refusal

_SECONDS = 3_600


class SignInLink:
    """Its code is printed, so it may end up in a log. That is why it is short-lived, unlike the token."""

    def __init__(self, host_token: str) -> None:
        self.code = secrets.token_urlsafe(18)
        self._host_token = host_token
        self._expires = time.monotonic() + _SECONDS

    def redeem(self, code: str) -> str:
        if time.monotonic() >= self._expires or not secrets.compare_digest(code.encode(), self.code.encode()):
            raise Refusal("unauthorized", "that link was used already, or is over an hour old")
        self._expires = 0
        return self._host_token
