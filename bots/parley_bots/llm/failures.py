"""The ways a call fails, and which of them a provider's error means."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from parley_bots.llm.settings import ModelSettings
from parley_sdk import LostTurn, StopPlaying

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)", re.IGNORECASE)
_SPENT_QUOTA = re.compile(
    r"\b(quota_exceeded|insufficient_quota)\b|per[-_ ]?day|credits are depleted|spend(ing)? cap",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|exceeds the maximum number of tokens", re.IGNORECASE
)
_ABOUT_THE_ACCOUNT = re.compile(r"failed_precondition|credit balance|billing", re.IGNORECASE)
_BLOCKED = re.compile(
    r"safety|prohibited_content|blocklist|spii|recitation|content_filter|moderation|blocked", re.IGNORECASE
)
_NO_SYSTEM_ROLE = re.compile(
    r"(developer|system) (instruction|role|message|prompt)s? (is |are )?(not |un)(enabled|supported|allowed)"
    r"|(not support|unsupported|invalid)\W+(the )?(role\W+)?system|role\W+system\W+is not"
    r"|roles must alternate|only user and assistant roles",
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


@dataclass(eq=False)
class RetryableError(Exception):
    """An attempt failed in a way that may pass."""

    cause: str
    throttled: bool = False
    delay: float = 0
    billed: bool = False


class Unreachable(RetryableError):
    """The connection failed."""


class Unreadable(RetryableError):
    """Something answered, but not as a provider does."""

    def __init__(self, who: str, flaw: object) -> None:
        super().__init__(f"the reply of {who} was unreadable ({flaw})", billed=True)


@dataclass(eq=False)
class Rejected(Exception):
    """The provider answered with an HTTP error."""

    status: int
    headers: Mapping[str, str]
    body: str

    @property
    def refuses_system_role(self) -> bool:
        return bool(_NO_SYSTEM_ROLE.search(self.body))

    def meaning(self, settings: ModelSettings, has_worked: bool = False) -> Exception:
        """Once the settings have worked, a bad request that names no other cause is its text's fault."""
        status, who, model = self.status, settings.label, settings.model
        said = settings.quotable(_message(self.body))
        delay = self._delay()
        will_pass = delay < _DELAY_THAT_MEANS_A_SPENT_QUOTA
        if status == 402 and will_pass and "retry-after" in self.headers:
            return RetryableError(f"{who} asks for a wait: {said}", throttled=True, delay=delay)
        if status == 402 or (status == 429 and (_SPENT_QUOTA.search(self.body) or not will_pass)):
            return ModelUnusable(
                f'The {who} quota for {model} is spent ("{said}"); '
                "add credit, wait until it renews, or use another key or model."
            )
        if status == 429:
            return RetryableError(f"{who} is rate-limiting calls: {said}", throttled=True, delay=delay)
        if _TOO_LONG.search(self.body):
            return ModelUnusable(
                f'The request does not fit the context of {model} ("{said}"); '
                "give it a larger one, or lower --max-tokens."
            )
        if status >= 500 or status in (408, 409, 499):
            return RetryableError(f"{who} answered {status}: {said}", delay=delay)
        if status == 401 or _BAD_KEY.search(self.body):
            credentials = "Google's credentials" if settings.project else settings.key_name
            return ModelUnusable(f"{who} does not accept the key; check {credentials}.")
        if status == 404 and "requested parameters" in said:
            wanted = " and ".join(settings.sampling)
            return ModelUnusable(f"{who} can't give {model} both a schema and {wanted}; leave out {wanted}.")
        if status == 404:
            check = "--model" if settings.provider == "gemini" else "--model and --base-url"
            return ModelUnusable(f'{who} has no model {model!r} ("{said}"); check {check}.')
        is_bad_request = status in (400, 413, 422) and not _ABOUT_THE_ACCOUNT.search(self.body)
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
