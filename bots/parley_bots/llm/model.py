"""A provider with everything round it: deadlines, retries, the limiter and the bill."""

import asyncio
import logging
import random
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from msgspec.structs import replace

from parley_bots.llm.failures import (
    Blocked,
    ModelUnusable,
    NoAnswer,
    Rejected,
    RetryableError,
    Unreachable,
    Unreadable,
)
from parley_bots.llm.provider import Provider, Question, Reply, Usage
from parley_bots.llm.settings import ModelSettings

logger = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 20.0
ATTEMPT_SECONDS = 120.0
_ERRORS_TO_WARN = 3
_ATTEMPTS_AT_FIRST_CONTACT = 5

_SMALLEST_CONTEXT = 1_024
# Tokenizers split text at least here: into words, short groups of digits, and runs of punctuation.
_AT_LEAST_A_TOKEN = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,3}|[^\w\s]+")


class CutOff(NoAnswer):
    """The answer reached the limit on tokens. Any move in it may be only a draft."""

    advice = "it was too long and was cut off, so think less and be brief"

    def __init__(self, max_tokens: int, reply: Reply) -> None:
        super().__init__(f"the answer was cut off at the limit of {max_tokens:,} tokens; raise --max-tokens")
        self.reply = reply


class Limiter:
    """A rate limit belongs to the key, so the delay that one call is asked for holds back all of them."""

    def __init__(self, concurrency: int) -> None:
        self.concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self.opens_at = 0.0
        """By the event loop's clock."""

    def back_off(self, seconds: float) -> None:
        self.opens_at = max(self.opens_at, asyncio.get_running_loop().time() + seconds)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self.opens_at - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(wait)
            yield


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
        self._before_call = before_call
        self._has_worked = False
        self._most_input_tokens = 0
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
        question, spent = Question(system, prompt, schema), spent or Usage()
        try:
            async with asyncio.timeout(seconds):
                reply = await self._persist(question, spent, seconds)
                if await self._was_cut(question, count := reply.tokens.input_tokens, spent, seconds):
                    raise ModelUnusable(
                        f"{self.settings.label} cut a prompt to {count:,} tokens; give "
                        f"{self.settings.model} a larger context, as --provider ollama does for Ollama."
                    )
        except TimeoutError:
            cause = self._last_error if self._errors_in_a_row else f"{self.settings.label} was too slow"
            raise NoAnswer(f"no answer within {seconds:.3g} s: {cause}") from None
        if reply.is_filtered:
            raise Blocked(f"{self.settings.label} filtered its answer")
        if reply.is_cut_off:
            raise CutOff(self.settings.max_tokens, reply)
        return reply

    @property
    def is_failing(self) -> bool:
        return self._errors_in_a_row >= _ERRORS_TO_WARN

    async def aclose(self) -> None:
        await self._provider.close()

    async def _persist(self, question: Question, spent: Usage, seconds: float | None) -> Reply:
        is_paid, failed_contacts, backoff = False, 0, FIRST_RETRY_SECONDS
        while True:
            async with self._limiter.slot():
                if not is_paid:
                    if self._before_call:
                        await self._before_call()
                    self._charge(spent, Usage(calls=1))
                try:
                    return await self._attempt(question, spent, seconds)
                except RetryableError as error:
                    self._last_error = self.settings.quotable(error.cause)
                    self._errors_in_a_row += 1
                    if self._errors_in_a_row == _ERRORS_TO_WARN:
                        logger.warning("%s; trying again", self._last_error)
                    if seconds is not None and not self._has_worked:
                        failed_contacts += isinstance(error, Unreachable | Unreadable)
                    if failed_contacts == _ATTEMPTS_AT_FIRST_CONTACT:
                        raise ModelUnusable(
                            f"{self._last_error}; check the address and the network."
                        ) from None
                    is_paid = not error.billed
                    delay = max(error.delay, backoff * random.SystemRandom().uniform(0.5, 1))
                    if error.throttled:
                        self._limiter.back_off(delay)
            await asyncio.sleep(delay)
            backoff = min(2 * backoff, LONGEST_RETRY_SECONDS)
            self._charge(spent, Usage(retries=1))

    async def _was_cut(self, question: Question, count: int, spent: Usage, seconds: float | None) -> bool:
        """Whether the provider's count of tokens shows that it dropped a part of the question."""
        if count < _SMALLEST_CONTEXT - 1:
            return False
        if count < 0.9 * len(_AT_LEAST_A_TOKEN.findall(question.text)):
            return True
        self._most_input_tokens = max(count, self._most_input_tokens)
        if count < self._most_input_tokens or (count + 1) % _SMALLEST_CONTEXT > 1:
            return False
        # The largest count yet is a usual size for a context. If it is only chance, more text counts more.
        longer = question._replace(prompt=f"{question.prompt}\nPlease give your answer now.")
        recount = (await self._persist(longer, spent, seconds)).tokens.input_tokens
        self._most_input_tokens = max(recount, self._most_input_tokens)
        return 0 < recount <= count

    async def _attempt(self, question: Question, spent: Usage, seconds: float | None) -> Reply:
        settings, began = self.settings, time.monotonic()
        # A silent call is given up as lost. A local model is only slow, and would start all over again.
        patience = None if settings.runs_locally else max(ATTEMPT_SECONDS, (seconds or 0) / 2)
        try:
            async with asyncio.timeout(patience):
                reply = await self._provider.send(question)
        except TimeoutError:
            raise RetryableError(f"{settings.label} left a call unanswered", billed=True) from None
        except Rejected as rejection:
            raise rejection.meaning(settings, self._has_worked) from None
        self._has_worked, self._errors_in_a_row = True, 0
        if settings.thinking == "none" and reply.tokens.thought_tokens and not self.usage.thought_tokens:
            logger.warning("%s thinks although thinking is none", settings.model)
        cost = reply.tokens.cost_at(settings.price) if reply.billed is None else reply.billed
        ms, unmetered = round((time.monotonic() - began) * 1000), int(not reply.tokens.input_tokens)
        used = replace(reply.tokens, ms=ms, unmetered=unmetered, amount=cost or 0, unpriced=int(cost is None))
        self._charge(spent, used)
        return reply

    def _charge(self, spent: Usage, used: Usage) -> None:
        spent.add(used)
        self.usage.add(used)


def _provider_for(settings: ModelSettings) -> Provider:
    if settings.provider == "gemini":
        from parley_bots.llm.gemini import Gemini

        return Gemini(settings)
    from parley_bots.llm.chat import Chat, Ollama

    return Ollama(settings) if settings.provider == "ollama" else Chat(settings)
