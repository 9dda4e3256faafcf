"""Gemini, through the Interactions call of `google-genai`. Importing this takes about a second."""

from typing import Any

from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError

from parley_bots.llm.failures import ModelUnusable, Rejected, RetryableError, Unreachable, Unreadable
from parley_bots.llm.provider import Provider, Question, Reply, Usage
from parley_bots.llm.settings import ModelSettings

_CUT_OFF = ("incomplete", "budget_exceeded", "requires_continuation")


class Gemini(Provider):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        options: Any = {
            "base_url": settings.base_url,
            # Left to itself, the SDK sleeps for as long as Retry-After says, which can be 20 hours.
            "retry_options": {"attempts": 1},
        }
        if not settings.is_vertex:
            options["api_version"] = "v1beta" if settings.model.endswith("-latest") else "v1"
        where: Any = {"project": settings.project, "location": settings.location} if settings.project else {}
        self._client = genai.Client(
            api_key=settings.key or None, enterprise=settings.is_vertex, http_options=options, **where
        )
        # The first access imports for most of a second, which must not come out of a turn.
        self._interactions: Any = self._client.aio.interactions

    def _request(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        config: dict[str, Any] = {"max_output_tokens": settings.max_tokens, **settings.sampling}
        if settings.thinking != "none":
            config |= {"thinking_level": settings.thinking, "thinking_summaries": "auto"}
        return {
            "model": settings.model,
            "input": question.prompt,
            "response_format": {"type": "text", "mime_type": "application/json", "schema": question.schema},
            "generation_config": config,
        } | ({"system_instruction": question.system} if question.system else {})

    async def _call(self, request: dict[str, Any]) -> Reply:
        try:
            answer = await self._interactions.create(**request, store=False, automatic_continuation=False)
            if answer.status in ("completed", *_CUT_OFF):
                return _read(answer)
            cause = "; ".join(error.message for error in answer.errors or () if error.message)
        except Exception as error:
            raise self._meaning_of(error) from None
        cause = cause or f"its status was {answer.status}"
        raise RetryableError(f"{self._settings.label} failed to answer: {cause}", billed=True)

    async def close(self) -> None:
        await self._client.aio.aclose()

    def _meaning_of(self, error: Exception) -> Exception:
        who = self._settings.label
        if isinstance(error, GoogleAuthError) and not isinstance(error, TransportError):
            return ModelUnusable(f"{who} needs Google credentials that work: {error}")
        # The SDK's error classes are private, so they are told apart by what they carry.
        response = getattr(error, "response", None)
        if response is not None and response.status_code >= 300:
            return Rejected(response.status_code, response.headers, response.text)
        if isinstance(error, TransportError) or (response is None and hasattr(error, "request")):
            return Unreachable(f"can't reach {who}: {error}")
        return Unreadable(who, type(error).__name__)


def _read(interaction: Any) -> Reply:
    thoughts = [
        part.text
        for step in interaction.steps or ()
        if step.type == "thought"
        for part in step.summary or ()
        if part.type == "text"
    ]
    kinds = ("input", "cached", "output", "thought")
    tokens = {f"{kind}_tokens": getattr(interaction.usage, f"total_{kind}_tokens", 0) or 0 for kind in kinds}
    return Reply(
        text=interaction.output_text or "",
        thoughts="\n".join(thoughts),
        tokens=Usage(**tokens),
        model_version=str(interaction.model or ""),
        is_cut_off=interaction.status in _CUT_OFF,
    )
