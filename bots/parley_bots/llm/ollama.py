"""Ollama's own chat route. Its OpenAI-compatible one can't set the context, and cuts a prompt silently."""

from typing import Any

import httpx2
from msgspec import Struct

from parley_bots.llm.exchange import Question, Reply, TokenCount
from parley_bots.llm.http import HttpProvider
from parley_bots.llm.settings import ModelSettings

SMALLEST_CONTEXT = 16_384


class _Message(Struct):
    content: str = ""
    thinking: str = ""


class _Answer(Struct):
    message: _Message
    model: str = ""
    done_reason: str = ""
    prompt_eval_count: TokenCount = None
    eval_count: TokenCount = None


class Ollama(HttpProvider):
    def __init__(self, settings: ModelSettings) -> None:
        path = httpx2.URL(settings.base_url or "").path.rstrip("/")
        for route in ("/chat/completions", "/v1", "/chat", "/api"):
            path = path.removesuffix(route)
        super().__init__(settings, f"{path}/api/chat")
        self._context = SMALLEST_CONTEXT

    async def send(self, question: Question) -> Reply:
        answer = await self._post(self._body(question), _Answer)
        return Reply(
            text=answer.message.content,
            thoughts=answer.message.thinking,
            input_tokens=answer.prompt_eval_count or 0,
            output_tokens=answer.eval_count or 0,
            model_version=answer.model,
            is_cut_off=answer.done_reason == "length",
        )

    def _body(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        # A token is at least a byte. The context only ever doubles, since each change reloads the model.
        while self._context < len(question.text.encode()) + settings.max_tokens:
            self._context *= 2
        body = {
            "model": settings.model,
            "messages": question.messages,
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
