"""The ways a call fails, and which of them a provider's error means."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from parley_bots.llm.settings import ModelSettings
from parley_sdk import LostTurn, StopPlaying

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)", re.IGNORECASE)
_SPENT_QUOTA = re.compile(r"\b(quota_exceeded|insufficient_quota)\b|per[-_ ]?day", re.IGNORECASE)
_BLOCKED = re.compile(
    r"safety|prohibited_content|blocklist|spii|recitation|content_filter|moderation|blocked"
    r"|context[_ ](length|size|window)",
    re.IGNORECASE,
)
_DELAY_IN_BODY = re.compile(r'(?:"retryDelay":\s*"|retry in )(\d+(?:\.\d+)?)s')
_DELAY_THAT_MEANS_A_SPENT_QUOTA = 3_600


class NoAnswer(LostTurn):
    """This question got no answer in time. The next one may."""


class Blocked(NoAnswer):
    """The provider refuses this text, so asking the same again is useless."""


class ModelUnusable(StopPlaying):
    """No call can succeed until somebody acts. The message is one sentence for that person."""


class RetryableError(Exception):
    """An attempt failed in a way that may pass."""

    def __init__(
        self, cause: str, *, throttled: bool = False, delay: float = 0, billed: bool = False
    ) -> None:
        super().__init__(cause)
        self.throttled = throttled
        self.delay = delay
        self.billed = billed


class Unreachable(RetryableError):
    """The connection failed."""


class Rejected(Exception):
    """The provider answered with an HTTP error."""

    def __init__(self, status: int, headers: Mapping[str, str], body: str) -> None:
        super().__init__(status)
        self.status = status
        self.headers = headers
        self.body = body

    def meaning(
        self, settings: ModelSettings, has_worked: bool = False
    ) -> RetryableError | Blocked | ModelUnusable:
        """Once the settings have worked, a bad request can only be the fault of its own text."""
        status, who, model = self.status, settings.label, settings.model
        said = " ".join(settings.redact(_message(self.body)).split())[:300].rstrip(".")
        delay = self._delay()
        if status == 402 or (
            status == 429 and (_SPENT_QUOTA.search(self.body) or delay >= _DELAY_THAT_MEANS_A_SPENT_QUOTA)
        ):
            return ModelUnusable(
                f"The {who} quota for {model} is spent; wait until it renews, or use another key or model."
            )
        if status == 429:
            return RetryableError(f"{who} is rate-limiting calls", throttled=True, delay=delay)
        if status >= 500 or status in (408, 409, 499):
            return RetryableError(f"{who} answered {status}: {said}", delay=delay)
        if status == 401 or _BAD_KEY.search(self.body):
            return ModelUnusable(f"{who} does not accept the key; check {settings.key_name}.")
        if status == 404:
            check = "--model" if settings.provider == "gemini" else "--model and --base-url"
            return ModelUnusable(f"{who} has no model {model!r}; check {check}.")
        is_bad_request = status in (400, 413, 422)
        if (is_bad_request and (has_worked or _BLOCKED.search(self.body))) or "flagged" in said:
            return Blocked(f"{who} refused the text: {said}")
        return ModelUnusable(f"{who} turned the request down with {status}: {said}.")

    def _delay(self) -> float:
        header = self.headers.get("retry-after", "")
        if re.fullmatch(r"\d+(\.\d+)?", header):
            return float(header)
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(header).timestamp() - time.time())
        found = _DELAY_IN_BODY.search(self.body)
        return float(found[1]) if found else 0


def _message(body: str) -> str:
    try:
        problem: Any = msgspec.json.decode(body)
    except (msgspec.DecodeError, RecursionError):
        return body
    match problem:
        case (
            {"error": {"message": str(message)}}
            | [{"error": {"message": str(message)}}]
            | {"error": str(message)}
        ):
            return message
    return body
