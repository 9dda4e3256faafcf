"""Gemini, through the Interactions call of `google-genai`. Importing this takes about a second."""

from typing import Any

from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError

from parley_bots.llm.exchange import Question, Reply
from parley_bots.llm.failures import ModelUnusable, Rejected, RetryableError, Unreachable, Unreadable
from parley_bots.llm.settings import ModelSettings

_CUT_OFF = ("incomplete", "budget_exceeded", "requires_continuation")


class Gemini:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        options: Any = {
            "base_url": settings.base_url,
            # Left to itself, the SDK sleeps for as long as Retry-After says, which can be 20 hours.
            "retry_options": {"attempts": 1},
        }
        if not (vertex := settings.vertex):
            options["api_version"] = "v1beta" if settings.model.endswith("-latest") else "v1"
        in_project: dict[str, Any] = {}
        if vertex and vertex.project:
            in_project = {"project": vertex.project, "location": vertex.location or "global"}
        self._client = genai.Client(
            api_key=settings.key or None, enterprise=bool(vertex), http_options=options, **in_project
        )
        # The first access imports for most of a second, which must not come out of a turn.
        self._interactions: Any = self._client.aio.interactions

    async def send(self, question: Question) -> Reply:
        try:
            interaction = await self._interactions.create(
                model=self._settings.model,
                input=question.prompt,
                store=False,
                automatic_continuation=False,
                response_format={"type": "text", "mime_type": "application/json", "schema": question.schema},
                generation_config=self._generation_config(),
                **({"system_instruction": question.system} if question.system else {}),
            )
            reply, failure = _read(interaction), _failure(interaction)
        except Exception as error:
            raise self._meaning_of(error) from None
        if failure:
            raise RetryableError(f"{self._settings.label} failed to answer: {failure}", billed=True)
        return reply

    async def close(self) -> None:
        await self._client.aio.aclose()

    def _generation_config(self) -> dict[str, Any]:
        settings = self._settings
        config: dict[str, Any] = {"max_output_tokens": settings.max_tokens, **settings.sampling}
        if settings.thinking != "none":
            config |= {"thinking_level": settings.thinking, "thinking_summaries": "auto"}
        return config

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


def _failure(interaction: Any) -> str | None:
    if interaction.status in ("completed", *_CUT_OFF):
        return None
    causes = (error.message for error in interaction.errors or ())
    return "; ".join(filter(None, causes)) or f"its status was {interaction.status}"


def _read(interaction: Any) -> Reply:
    thoughts = [
        part.text
        for step in interaction.steps or ()
        if step.type == "thought"
        for part in step.summary or ()
        if part.type == "text"
    ]
    usage = interaction.usage
    return Reply(
        text=interaction.output_text or "",
        thoughts="\n".join(thoughts),
        input_tokens=(usage and usage.total_input_tokens) or 0,
        cached_tokens=(usage and usage.total_cached_tokens) or 0,
        output_tokens=(usage and usage.total_output_tokens) or 0,
        thought_tokens=(usage and usage.total_thought_tokens) or 0,
        model_version=str(interaction.model or ""),
        is_cut_off=interaction.status in _CUT_OFF,
    )
