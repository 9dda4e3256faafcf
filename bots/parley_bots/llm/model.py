"""A provider with everything round it: deadlines, retries, the limiter and the bill."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, Self

from parley_bots.llm.exchange import Provider, Question, Reply, Usage
from parley_bots.llm.failures import (
    Blocked,
    CutOff,
    ModelUnusable,
    NoAnswer,
    Rejected,
    RetryableError,
    Unreachable,
    Unreadable,
    one_line,
)
from parley_bots.llm.limiter import Limiter
from parley_bots.llm.settings import ModelSettings

logger = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 20.0
ATTEMPT_SECONDS = 120.0
_ERRORS_TO_WARN = 3
_ATTEMPTS_AT_FIRST_CONTACT = 5

_Charge = Callable[[Usage], None]


class Model:
    def __init__(
        self,
        settings: ModelSettings,
        *,
        concurrency: int | None = None,
        limiter: Limiter | None = None,
        before_call: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """`before_call` is awaited before each call that may be billed, for a budget kept elsewhere."""
        self.settings = settings
        self.usage = Usage()
        self._provider = _provider_for(settings)
        self._limiter = limiter or Limiter(concurrency or settings.usual_concurrency)
        self.concurrency = self._limiter.concurrency
        self._before_call = before_call
        self._has_worked = False
        self._errors_in_a_row = 0
        self._last_error = ""

    async def ask(
        self,
        system: str,
        prompt: str,
        schema: dict[str, Any],
        *,
        seconds: float | None,
        spent: Usage | None = None,
    ) -> Reply:
        """Raises `NoAnswer` within `seconds`, or `ModelUnusable`. With no limit, it outwaits any outage.

        What the question used is added to `spent`, whether or not it was answered.
        """

        def charge(usage: Usage) -> None:
            self.usage.add(usage)
            if spent:
                spent.add(usage)

        try:
            async with asyncio.timeout(seconds):
                reply = await self._persist(Question(system, prompt, schema), charge, seconds)
        except TimeoutError:
            cause = self._last_error if self._errors_in_a_row else f"{self.settings.label} was too slow"
            raise NoAnswer(f"no answer within {seconds:.3g} s: {cause}") from None
        if reply.is_filtered:
            raise Blocked(f"{self.settings.label} filtered its answer")
        if reply.is_cut_off:
            raise CutOff(self.settings.max_tokens)
        return reply

    async def close(self) -> None:
        await self._provider.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _persist(self, question: Question, charge: _Charge, seconds: float | None) -> Reply:
        patient = seconds is None
        paid = False
        failed_contacts = 0
        backoff = FIRST_RETRY_SECONDS
        while True:
            async with self._limiter.slot():
                if not paid:
                    if self._before_call:
                        await self._before_call()
                    charge(Usage(calls=1))
                try:
                    return await self._attempt(question, charge, self._attempt_seconds(seconds))
                except RetryableError as error:
                    self._note(error)
                    failed_contacts += isinstance(error, Unreachable | Unreadable)
                    if failed_contacts == _ATTEMPTS_AT_FIRST_CONTACT and not (patient or self._has_worked):
                        raise ModelUnusable(
                            f"{self._last_error}; check the address and the network."
                        ) from None
                    paid = not error.billed
                    delay = max(error.delay, backoff * random.SystemRandom().uniform(0.5, 1))
                    if error.throttled:
                        self._limiter.back_off(delay)
            await asyncio.sleep(delay)
            backoff = min(2 * backoff, LONGEST_RETRY_SECONDS)
            charge(Usage(retries=1))

    def _attempt_seconds(self, in_all: float | None) -> float | None:
        """When to give a call up as lost. A local model is only slow, and would start all over again."""
        return None if self.settings.runs_locally else max(ATTEMPT_SECONDS, (in_all or 0) / 2)

    async def _attempt(self, question: Question, charge: _Charge, seconds: float | None) -> Reply:
        began = time.monotonic()
        try:
            async with asyncio.timeout(seconds):
                reply = await self._provider.send(question)
        except TimeoutError:
            raise RetryableError(f"{self.settings.label} left a call unanswered", billed=True) from None
        except Rejected as rejection:
            raise rejection.meaning(self.settings, self._has_worked) from None
        self._has_worked, self._errors_in_a_row = True, 0
        if self.settings.thinking == "none" and reply.thought_tokens and not self.usage.thought_tokens:
            logger.warning("%s thinks although thinking is none", self.settings.model)
        charge(
            Usage(
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                thought_tokens=reply.thought_tokens,
                ms=round((time.monotonic() - began) * 1000),
                unmetered=int(not reply.input_tokens),
            )
        )
        return reply

    def _note(self, error: RetryableError) -> None:
        self._last_error = one_line(self.settings.redact(str(error)))
        self._errors_in_a_row += 1
        if self._errors_in_a_row == _ERRORS_TO_WARN:
            logger.warning("%s; trying again", self._last_error)


def _provider_for(settings: ModelSettings) -> Provider:
    if settings.provider == "gemini":
        from parley_bots.llm.gemini import Gemini

        return Gemini(settings)
    from parley_bots.llm.chat import Chat

    return Chat(settings)
