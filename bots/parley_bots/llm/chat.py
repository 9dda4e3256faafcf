"""The OpenAI-compatible chat route, as OpenAI, OpenRouter, Ollama and llama.cpp serve it."""

import logging
import re
from typing import Annotated, Any

import httpx2
import msgspec
from msgspec import Meta, Struct

from parley_bots.llm.exchange import Question, Reply
from parley_bots.llm.failures import Rejected, RetryableError, Unreachable, Unreadable
from parley_bots.llm.settings import ModelSettings
from parley_protocol.prompter import quoted

logger = logging.getLogger(__name__)

_Tokens = Annotated[int, Meta(ge=0, le=10**8)] | None
_REFUSES_STRICT = re.compile(r"\bstrict\b|invalid schema", re.IGNORECASE)
_ABOUT_THE_FORMAT = re.compile(r"response[_ ]format|json_schema", re.IGNORECASE)
_NOT_OFFERED = re.compile(r"unavailable|unsupported|not support|unknown variant", re.IGNORECASE)


class _Failure(Struct):
    code: int | str | None = None
    message: str | None = None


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


class _OutputDetails(Struct, frozen=True):
    reasoning_tokens: _Tokens = None


class _Usage(Struct, frozen=True):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    completion_tokens_details: _OutputDetails | None = None
    total_tokens: _Tokens = None

    @property
    def output_and_thinking(self) -> tuple[int, int]:
        """Providers count thinking among the completion's tokens, beside them, or only in the total."""
        completion = self.completion_tokens or 0
        thought = (self.completion_tokens_details or _OutputDetails()).reasoning_tokens or 0
        beyond = (self.total_tokens or 0) - self.prompt_tokens - completion if self.prompt_tokens else 0
        if beyond > 0 or thought > completion:
            return completion, max(thought, beyond)
        return completion - thought, thought


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: _Failure | str | None = None


class Chat:
    def __init__(self, settings: ModelSettings) -> None:
        assert settings.base_url
        self._settings = settings
        root = settings.base_url.rstrip("/").removesuffix("/chat/completions")
        self._url = root + ("/v1" if httpx2.URL(root).path == "/" else "") + "/chat/completions"
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {settings.key}"} if settings.key else {},
            timeout=None,
            trust_env=not settings.runs_locally,
        )
        # Servers differ on these, and say so only by turning a request down.
        self._limit_field = "max_tokens"
        self._takes_strict = True
        self._takes_schema = True

    async def send(self, question: Question) -> Reply:
        body = self._body(question)
        try:
            response = await self._http.post(self._url, json=body)
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise Unreachable(f"can't reach {self._settings.label}: {cause}") from None
        if response.is_success:
            return self._read(response)
        if response.status_code in (400, 422):
            self._adapt_to(response.text)
            if self._body(question) != body:
                return await self.send(question)
        raise Rejected(response.status_code, response.headers, response.text)

    async def close(self) -> None:
        await self._http.aclose()

    def _adapt_to(self, complaint: str) -> None:
        if "max_completion_tokens" in complaint:
            self._limit_field = "max_completion_tokens"
        if _REFUSES_STRICT.search(complaint):
            self._takes_strict = False
        elif self._takes_schema and _ABOUT_THE_FORMAT.search(complaint) and _NOT_OFFERED.search(complaint):
            self._takes_schema = False
            logger.warning("%s can't be held to a schema, so it is only shown one", self._settings.model)

    def _body(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        strict = {"strict": True} if self._takes_strict and _is_closed(question.schema) else {}
        system = question.system
        response_format: dict[str, Any] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": question.schema, **strict},
        }
        if not self._takes_schema:
            system = f"Your answer must fit this JSON Schema: {quoted(question.schema)}\n\n{system}"
            response_format = {"type": "json_object"}
        body = {
            "model": settings.model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": question.prompt},
            ],
            "response_format": response_format,
            self._limit_field: settings.max_tokens,
            "reasoning_effort": settings.thinking,
            "temperature": settings.temperature,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _read(self, response: httpx2.Response) -> Reply:
        try:
            completion = msgspec.json.decode(response.text, type=_Completion)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unreadable(self._settings.label, error) from None
        choice = (completion.choices or [_Choice()])[0]
        failure = completion.error or choice.error
        if failure or choice.finish_reason == "error" or not completion.choices:
            raise self._meaning_of(failure, response)
        message, usage = choice.message or _Message(), completion.usage or _Usage()
        output, thought = usage.output_and_thinking
        return Reply(
            text=_text(message.content),
            thoughts=message.thoughts,
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=output,
            thought_tokens=thought,
            is_cut_off=choice.finish_reason == "length",
            is_filtered=choice.finish_reason == "content_filter" or bool(message.refusal),
        )

    def _meaning_of(self, failure: _Failure | str | None, response: httpx2.Response) -> Exception:
        """A router that has already sent its 200 puts the real status in the body."""
        if not isinstance(failure, _Failure):
            failure = _Failure(message=failure)
        if isinstance(failure.code, int) and 400 <= failure.code < 500:
            return Rejected(failure.code, response.headers, msgspec.json.encode({"error": failure}).decode())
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
