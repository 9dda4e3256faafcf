"""The OpenAI-compatible chat route, as OpenAI, OpenRouter, vLLM and llama.cpp serve it."""

import logging
import re
from typing import Annotated, Any

import httpx2
import msgspec
from msgspec import Meta, Struct

from parley_bots.llm.exchange import Question, Reply, TokenCount
from parley_bots.llm.failures import Rejected, RetryableError
from parley_bots.llm.http import HttpProvider
from parley_bots.llm.settings import ModelSettings
from parley_protocol.prompter import quoted

logger = logging.getLogger(__name__)

_Amount = Annotated[float, Meta(ge=0, le=10**6)] | None
_REFUSES_STRICT = re.compile(r"\bstrict\b|invalid schema", re.IGNORECASE)
_ABOUT_THE_FORMAT = re.compile(r"response[_ ]format|json_schema", re.IGNORECASE)
_NOT_OFFERED = re.compile(r"unavailable|unsupported|not support|unknown variant", re.IGNORECASE)


class _Failure(Struct):
    code: int | str | None = None
    message: str | None = None
    metadata: Any = None
    """A router puts the words of the provider behind it here."""


class _Part(Struct):
    text: str = ""
    thinking: "str | list[_Part] | None" = None


class _Message(Struct, frozen=True):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def thoughts(self) -> str:
        parts = self.content if isinstance(self.content, list) else []
        return self.reasoning or self.reasoning_content or "".join(_text(part.thinking) for part in parts)


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: _Failure | str | None = None


class _Details(Struct, frozen=True):
    reasoning_tokens: TokenCount = None
    cached_tokens: TokenCount = None
    upstream_inference_cost: _Amount = None
    total_cost: _Amount = None


class _Usage(Struct, frozen=True):
    prompt_tokens: TokenCount = None
    completion_tokens: TokenCount = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    total_tokens: TokenCount = None
    cost: _Amount | _Details = None
    cost_details: _Details | None = None
    is_byok: bool | None = None

    @property
    def billed(self) -> float | None:
        if isinstance(self.cost, _Details):
            return self.cost.total_cost
        if not self.is_byok:
            return self.cost
        # With the user's own key for the provider behind it, OpenRouter's `cost` is only its fee.
        upstream = (self.cost_details or _Details()).upstream_inference_cost
        return None if upstream is None else upstream + (self.cost or 0)

    @property
    def output_and_thinking(self) -> tuple[int, int]:
        """Providers count thinking among the completion's tokens, beside them, or only in the total."""
        completion = self.completion_tokens or 0
        thought = (self.completion_tokens_details or _Details()).reasoning_tokens or 0
        beyond = (self.total_tokens or 0) - self.prompt_tokens - completion if self.prompt_tokens else 0
        if beyond > 0 or thought > completion:
            return completion, max(thought, beyond)
        return completion - thought, thought


class _Completion(Struct):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: _Failure | str | None = None


class Chat(HttpProvider):
    def __init__(self, settings: ModelSettings) -> None:
        root = httpx2.URL(settings.base_url or "").path.rstrip("/").removesuffix("/chat/completions")
        super().__init__(settings, f"{root or '/v1'}/chat/completions")
        # Servers differ on these, and say so only by turning a request down.
        self._limit_field = "max_tokens"
        self._takes_strict = True
        self._takes_schema = True

    async def send(self, question: Question) -> Reply:
        body = self._body(question)
        try:
            completion = await self._post(body, _Completion)
        except Rejected as rejection:
            if rejection.status in (400, 422):
                self._adapt_to(rejection.body)
                if self._body(question) != body:
                    return await self.send(question)
            raise
        return self._read(completion)

    def _adapt_to(self, complaint: str) -> None:
        if "max_completion_tokens" in complaint:
            self._limit_field = "max_completion_tokens"
        if _REFUSES_STRICT.search(complaint):
            self._takes_strict = False
        elif self._takes_schema and _ABOUT_THE_FORMAT.search(complaint) and _NOT_OFFERED.search(complaint):
            self._takes_schema = False
            logger.warning("%s can't be held to a schema, so it is only shown one", self._settings.model)

    def _body(self, question: Question) -> dict[str, Any]:
        settings, messages = self._settings, question.messages
        strict = {"strict": True} if self._takes_strict and _is_closed(question.schema) else {}
        response_format: dict[str, Any] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": question.schema, **strict},
        }
        if not self._takes_schema:
            shown = f"Your answer must fit this JSON Schema: {quoted(question.schema)}"
            messages[0]["content"] = f"{shown}\n\n{messages[0]['content']}"
            response_format = {"type": "json_object"}
        body = {
            "model": settings.model,
            "messages": messages,
            "response_format": response_format,
            self._limit_field: settings.max_tokens,
            **settings.sampling,
        }
        if settings.thinking:
            body["reasoning_effort"] = settings.thinking
        if settings.provider == "openrouter" and settings.sampling:
            # Otherwise it drops, in silence, any setting that the model doesn't take.
            body["provider"] = {"require_parameters": True}
        return body

    def _read(self, completion: _Completion) -> Reply:
        choice = (completion.choices or [_Choice()])[0]
        failure = completion.error or choice.error
        if failure or choice.finish_reason == "error" or not completion.choices:
            raise self._meaning_of(failure)
        message, usage = choice.message or _Message(), completion.usage or _Usage()
        output, thought = usage.output_and_thinking
        return Reply(
            text=_text(message.content),
            thoughts=message.thoughts,
            input_tokens=usage.prompt_tokens or 0,
            cached_tokens=(usage.prompt_tokens_details or _Details()).cached_tokens or 0,
            output_tokens=output,
            thought_tokens=thought,
            billed=usage.billed,
            model_version=completion.model or "",
            is_cut_off=choice.finish_reason == "length",
            is_filtered=choice.finish_reason == "content_filter" or bool(message.refusal),
        )

    def _meaning_of(self, failure: _Failure | str | None) -> Exception:
        """A router that has already sent its 200 puts the real status in the body."""
        if not isinstance(failure, _Failure):
            failure = _Failure(message=failure)
        if isinstance(failure.code, int) and 400 <= failure.code < 500:
            return Rejected(failure.code, {}, msgspec.json.encode({"error": failure}).decode())
        cause = failure.message or "it gave no cause"
        return RetryableError(f"{self._settings.label} failed to answer: {cause}", billed=True)


def _text(content: str | list[_Part] | None) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content or ())


def _is_closed(schema: Any) -> bool:
    """Strict mode takes only objects that require every one of their fields and allow no other."""
    if isinstance(schema, list):
        return all(map(_is_closed, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return all(map(_is_closed, schema.values()))
