"""Gemini, through the Interactions call of `google-genai`. Importing this takes about a second."""

from typing import Any

from google import genai

from parley_bots.llm.exchange import MAX_OUTPUT_TOKENS, Question, Reply
from parley_bots.llm.failures import Rejected, RetryableError, Unreachable
from parley_bots.llm.settings import ModelSettings


class Gemini:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._client = genai.Client(
            api_key=settings.key,
            enterprise=False,
            http_options={
                "base_url": settings.base_url,
                "api_version": "v1beta" if settings.model.endswith("-latest") else "v1",
                # Left to itself, the SDK sleeps for as long as Retry-After says, which can be 20 hours.
                "retry_options": {"attempts": 1},
            },
        )
        # The first access imports for most of a second, which must not come out of a turn.
        self._interactions: Any = self._client.aio.interactions

    async def send(self, question: Question) -> Reply:
        try:
            interaction = await self._interactions.create(
                model=self._settings.model,
                system_instruction=question.system,
                input=question.prompt,
                store=False,
                automatic_continuation=False,
                response_format={"type": "text", "mime_type": "application/json", "schema": question.schema},
                generation_config={
                    "thinking_level": self._settings.thinking,
                    "thinking_summaries": "auto",
                    "max_output_tokens": MAX_OUTPUT_TOKENS,
                },
            )
            return _read(interaction)
        except Exception as error:
            # The SDK's error classes are private, so they are told apart by what they carry.
            response = getattr(error, "response", None)
            if response is not None and response.status_code >= 300:
                raise Rejected(response.status_code, response.headers, response.text) from None
            if response is None and hasattr(error, "request"):
                raise Unreachable(f"can't reach Gemini: {error}") from None
            raise RetryableError(
                f"Gemini's reply was unreadable ({type(error).__name__})", billed=True
            ) from None

    async def close(self) -> None:
        await self._client.aio.aclose()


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
        output_tokens=(usage and usage.total_output_tokens) or 0,
        thought_tokens=(usage and usage.total_thought_tokens) or 0,
    )
