"""The OpenAI-compatible chat route, as llama.cpp, Ollama and OpenRouter serve it."""

from typing import Annotated, Any

import httpx2
import msgspec
from msgspec import Meta, Struct

from parley_bots.llm.exchange import MAX_OUTPUT_TOKENS, Question, Reply
from parley_bots.llm.failures import Blocked, Rejected, RetryableError, Unreachable
from parley_bots.llm.settings import ModelSettings


class _Message(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct, frozen=True):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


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

    async def send(self, question: Question) -> Reply:
        who = self._settings.label
        try:
            response = await self._http.post(self._url, json=self._body(question))
        except httpx2.HTTPError as error:
            raise Unreachable(f"can't reach {who}: {str(error) or type(error).__name__}") from None
        if not response.is_success:
            raise Rejected(response.status_code, response.headers, response.text)
        try:
            completion = msgspec.json.decode(response.text, type=_Completion)
        except (msgspec.DecodeError, RecursionError) as error:
            raise RetryableError(f"the reply of {who} was unreadable ({error})", billed=True) from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if choice.finish_reason == "content_filter":
            raise Blocked(f"{who} filtered its answer")
        return Reply(
            text=choice.message.content or "",
            thoughts=choice.message.reasoning or choice.message.reasoning_content or "",
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )

    async def close(self) -> None:
        await self._http.aclose()

    def _body(self, question: Question) -> dict[str, Any]:
        body = {
            "model": self._settings.model,
            "messages": [
                {"role": "system", "content": question.system},
                {"role": "user", "content": question.prompt},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": question.schema},
            },
            "max_tokens": MAX_OUTPUT_TOKENS,
        }
        return body | ({"reasoning_effort": self._settings.thinking} if self._settings.thinking else {})
