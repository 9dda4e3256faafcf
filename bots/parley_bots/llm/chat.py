"""The chat routes that are called over plain HTTP: OpenAI's, which many servers copy, and Ollama's."""

import logging
import re
from abc import abstractmethod
from typing import Annotated, Any, TypeVar

import httpx2
import msgspec
from msgspec import Meta, Struct

from parley_bots.llm.failures import Rejected, RetryableError, Unreachable, Unreadable
from parley_bots.llm.provider import Provider, Question, Reply, Usage
from parley_bots.llm.settings import ModelSettings
from parley_protocol.prompter import quoted

logger = logging.getLogger(__name__)

T = TypeVar("T")

OLLAMA_CONTEXT = 16_384

_Count = Annotated[int, Meta(ge=0, le=10**8)] | None
_Amount = Annotated[float, Meta(ge=0, le=10**6)] | None
_REFUSES_STRICT = re.compile(r"\bstrict\b|invalid schema", re.IGNORECASE)
_ABOUT_THE_FORMAT = re.compile(r"response[_ ]format|json_schema", re.IGNORECASE)
_NOT_OFFERED = re.compile(r"unavailable|unsupported|not support|unknown variant", re.IGNORECASE)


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
    error: Any = None


class _Details(Struct, frozen=True):
    reasoning_tokens: _Count = None
    cached_tokens: _Count = None
    upstream_inference_cost: _Amount = None
    total_cost: _Amount = None


class _Usage(Struct, frozen=True):
    prompt_tokens: _Count = None
    completion_tokens: _Count = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    total_tokens: _Count = None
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
    def tokens(self) -> Usage:
        """Providers count thinking among the completion's tokens, beside them, or only in the total."""
        prompt, output = self.prompt_tokens or 0, self.completion_tokens or 0
        cached = (self.prompt_tokens_details or _Details()).cached_tokens or 0
        thought = (self.completion_tokens_details or _Details()).reasoning_tokens or 0
        beyond = (self.total_tokens or 0) - prompt - output if prompt else 0
        if beyond <= 0 and thought <= output:
            output -= thought
        return Usage(
            input_tokens=prompt,
            cached_tokens=cached,
            output_tokens=output,
            thought_tokens=max(thought, beyond),
        )


class _Completion(Struct):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


class _HttpProvider(Provider):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        address = httpx2.URL(settings.base_url or "")
        # The address keeps its query, such as an `api-version`.
        self._url = address.copy_with(path=self._route(address.path.rstrip("/")))
        headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
        self._http = httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not settings.runs_locally)

    @abstractmethod
    def _route(self, path: str) -> str:
        """From the path of the server's address, which may have a part of the route already."""

    async def _post(self, request: dict[str, Any], reply_type: type[T]) -> T:
        who = self._settings.label
        try:
            response = await self._http.post(self._url, json=request)
        except httpx2.HTTPError as error:
            raise Unreachable(f"can't reach {who}: {str(error) or type(error).__name__}") from None
        if not response.is_success:
            raise Rejected(response.status_code, response.headers, response.text)
        try:
            return msgspec.json.decode(response.text, type=reply_type)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unreadable(who, error) from None

    async def close(self) -> None:
        await self._http.aclose()


class Chat(_HttpProvider):
    """As OpenAI, OpenRouter, vLLM and llama.cpp serve it."""

    _limit_field = "max_tokens"
    _takes_strict = _takes_schema = True

    def _route(self, path: str) -> str:
        return f"{path.removesuffix('/chat/completions') or '/v1'}/chat/completions"

    def _adapt_to(self, rejection: Rejected) -> None:
        super()._adapt_to(rejection)
        complaint = rejection.body if rejection.status in (400, 422) else ""
        if "max_completion_tokens" in complaint:
            self._limit_field = "max_completion_tokens"
        if _REFUSES_STRICT.search(complaint):
            self._takes_strict = False
        elif self._takes_schema and _ABOUT_THE_FORMAT.search(complaint) and _NOT_OFFERED.search(complaint):
            self._takes_schema = False
            logger.warning("%s can't be held to a schema, so it is only shown one", self._settings.model)

    def _request(self, question: Question) -> dict[str, Any]:
        settings, messages = self._settings, _messages(question)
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

    async def _call(self, request: dict[str, Any]) -> Reply:
        completion = await self._post(request, _Completion)
        choice = (completion.choices or [_Choice()])[0]
        failure = completion.error or choice.error
        if failure or choice.finish_reason == "error" or not completion.choices:
            raise self._meaning_of(failure)
        message, usage = choice.message or _Message(), completion.usage or _Usage()
        return Reply(
            text=_text(message.content),
            thoughts=message.thoughts,
            tokens=usage.tokens,
            billed=usage.billed,
            model_version=completion.model or "",
            is_cut_off=choice.finish_reason == "length",
            is_filtered=choice.finish_reason == "content_filter" or bool(message.refusal),
        )

    def _meaning_of(self, failure: Any) -> Exception:
        """A router that has already sent its 200 puts the real status in the body."""
        cause = "it gave no cause"
        match failure:
            case {"code": int(code)} if 400 <= code < 500:
                return Rejected(code, {}, msgspec.json.encode({"error": failure}).decode())
            case {"message": str(said)} | str(said):
                cause = said or cause
        return RetryableError(f"{self._settings.label} failed to answer: {cause}", billed=True)


class _OllamaMessage(Struct):
    content: str = ""
    thinking: str = ""


class _OllamaAnswer(Struct):
    message: _OllamaMessage
    model: str = ""
    done_reason: str = ""
    prompt_eval_count: _Count = None
    eval_count: _Count = None


class Ollama(_HttpProvider):
    """Ollama's copy of OpenAI's route can't set the context, and cuts a prompt silently."""

    _context = OLLAMA_CONTEXT

    def _route(self, path: str) -> str:
        for ending in ("/chat/completions", "/v1", "/chat", "/api"):
            path = path.removesuffix(ending)
        return f"{path}/api/chat"

    def _request(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        # A token is at least a byte. The context only ever doubles, since each change reloads the model.
        while self._context < len(question.text.encode()) + settings.max_tokens:
            self._context *= 2
        body = {
            "model": settings.model,
            "messages": _messages(question),
            "format": question.schema,
            "stream": False,
            # What doesn't fit the model's own context is then an error.
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._context, "num_predict": settings.max_tokens, **settings.sampling},
        }
        if settings.thinking:
            body["think"] = False if settings.thinking == "none" else settings.thinking
        return body

    async def _call(self, request: dict[str, Any]) -> Reply:
        answer = await self._post(request, _OllamaAnswer)
        tokens = Usage(input_tokens=answer.prompt_eval_count or 0, output_tokens=answer.eval_count or 0)
        is_cut_off = answer.done_reason == "length"
        return Reply(answer.message.content, answer.message.thinking, tokens, answer.model, is_cut_off)


def _messages(question: Question) -> list[dict[str, str]]:
    user = {"role": "user", "content": question.prompt}
    return [{"role": "system", "content": question.system}, user] if question.system else [user]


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
