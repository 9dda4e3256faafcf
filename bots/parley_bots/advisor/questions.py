"""Typed questions for a model, with one exception for every way of getting no usable answer."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

import msgspec

from parley_bots.llm import Model, ModelSettings, ModelUnusable, NoAnswer
from parley_protocol import IllegalMove
from parley_protocol.prompter import Schema, object_schema

Answer = TypeVar("Answer")


class Unanswered(Exception):
    """The message gives the cause, and is safe to show."""


class ModelClient:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._model: Model | None = None
        self._loading = threading.Lock()

    def load(self) -> Model:
        """Takes a second or two the first time, to import the provider's SDK."""
        with self._loading:
            self._model = self._model or Model(self.settings)
            return self._model

    async def ask(
        self, system: str, facts: object, schema: Schema, read: Callable[[str], Answer], seconds: float
    ) -> Answer:
        """`facts` go as JSON, which keeps people's words apart from the instructions."""
        model = self._model or await asyncio.to_thread(self.load)
        try:
            reply = await model.ask(system, msgspec.json.encode(facts).decode(), schema, seconds=seconds)
            return read(reply.text)
        except (NoAnswer, ModelUnusable, IllegalMove) as failure:
            raise Unanswered(str(failure).rstrip(".")) from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unanswered(f"its answer was not what was asked for ({error})") from None

    async def close(self) -> None:
        if self._model:
            await self._model.aclose()


def record(**fields: Schema) -> Schema:
    return object_schema(fields)


def array(items: Schema, **bounds: int) -> Schema:
    return {"type": "array", "items": items, **bounds}


TEXT: Schema = {"type": "string"}
