"""The OpenAI-compatible chat route, as OpenAI, OpenRouter, Ollama and llama.cpp serve it."""

import re
from typing import Annotated, Any

import httpx2
import msgspec
from msgspec import Meta, Struct

from parley_bots.llm.exchange import Question, Reply
from parley_bots.llm.failures import Blocked, Rejected, RetryableError, Unreachable
from parley_bots.llm.settings import ModelSettings

_Tokens = Annotated[int, Meta(ge=0, le=10**8)] | None
_REFUSES_STRICT = re.compile(r"\bstrict\b|invalid schema", re.IGNORECASE)


class _Failure(Struct):
    code: int | str | None = None
    message: str | None = None


class _Message(Struct, frozen=True):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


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
        # Servers differ on these two, and say so only by turning a request down.
        self._limit_field = "max_tokens"
        self._takes_strict = True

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

    def _body(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        strict = {"strict": True} if self._takes_strict and _is_closed(question.schema) else {}
        body = {
            "model": settings.model,
            "messages": [
                {"role": "system", "content": question.system},
                {"role": "user", "content": question.prompt},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": question.schema, **strict},
            },
            self._limit_field: settings.max_tokens,
            "reasoning_effort": settings.thinking,
            "temperature": settings.temperature,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _read(self, response: httpx2.Response) -> Reply:
        who = self._settings.label
        try:
            completion = msgspec.json.decode(response.text, type=_Completion)
        except (msgspec.DecodeError, RecursionError) as error:
            raise RetryableError(f"the reply of {who} was unreadable ({error})", billed=True) from None
        choice = (completion.choices or [_Choice()])[0]
        failure = completion.error or choice.error
        if failure or choice.finish_reason == "error" or not completion.choices:
            raise self._meaning_of(failure, response)
        message, usage = choice.message or _Message(), completion.usage or _Usage()
        if choice.finish_reason == "content_filter" or message.refusal:
            raise Blocked(f"{who} filtered its answer")
        written = usage.completion_tokens or 0
        thought = (usage.completion_tokens_details or _OutputDetails()).reasoning_tokens or 0
        return Reply(
            text=message.content or "",
            thoughts=message.reasoning or message.reasoning_content or "",
            input_tokens=usage.prompt_tokens or 0,
            # Thinking is counted among the completion's tokens, unless it plainly can't have been.
            output_tokens=written - thought if thought <= written else written,
            thought_tokens=thought,
            is_cut_off=choice.finish_reason == "length",
        )

    def _meaning_of(self, failure: _Failure | str | None, response: httpx2.Response) -> Exception:
        """A router that has already sent its 200 puts the real status in the body."""
        if not isinstance(failure, _Failure):
            failure = _Failure(message=failure)
        if isinstance(failure.code, int) and 400 <= failure.code < 500:
            return Rejected(failure.code, response.headers, msgspec.json.encode({"error": failure}).decode())
        cause = failure.message or "it gave no cause"
        return RetryableError(f"{self._settings.label} failed to answer: {cause}", billed=True)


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
