"""Reads by the rules, adds what a model suggests, and says if the model failed."""

import asyncio
from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec import Struct

from parley_bots.advisor.options import Suggestion, ask_for_options
from parley_bots.advisor.questions import ModelClient, Unanswered
from parley_bots.advisor.suggestions import ask_for_items, with_items
from parley_bots.extraction.reader import constraints_of, read_clauses
from parley_bots.llm import ModelSettings
from parley_games.matching.index import OptionIndex
from parley_protocol.constraints import Constraints
from parley_protocol.council import Aliases, Issue, Party
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Extractor


class Understanding(Struct, frozen=True):
    constraints: Constraints
    extractor: Extractor
    notice: str | None = None
    """Why the rules ran although there is a model."""


@dataclass(frozen=True)
class Advisor:
    """A provider's failure comes back as a `notice`, never as an exception."""

    client: ModelClient | None = None
    fault: str | None = None
    """Why there is no client although the host meant there to be."""
    seconds_to_understand: float = 10
    seconds_to_suggest: float = 25

    @property
    def provider(self) -> str | None:
        """Where people's words are sent, if there is a model."""
        return self.client.settings.label if self.client else None

    async def understand(
        self,
        text: str,
        issues: Sequence[Issue] = (),
        aliases: Aliases | None = None,
        small_talk: Container[str] = (),
    ) -> Understanding:
        """`small_talk` has the unread clauses that their author has dismissed."""
        # In a thread, since the longest text takes long enough to delay the referee.
        index = await asyncio.to_thread(OptionIndex, issues, aliases or {})
        readings = await asyncio.to_thread(read_clauses, text, index, small_talk)
        cause = self.fault
        extractor: Extractor = "rules"
        if self.client and text.strip():
            try:
                items = await ask_for_items(self.client, text, issues, self.seconds_to_understand)
            except Unanswered as failure:
                cause = str(failure)
            else:
                readings = await asyncio.to_thread(with_items, readings, items, index)
                extractor = "gemini" if self.client.settings.provider == "gemini" else "model"
        notice = cause and f"The model failed, so rules read the text: {cause}."
        return Understanding(await asyncio.to_thread(constraints_of, readings, index), extractor, notice)

    async def suggest(self, context: str, parties: Sequence[Party]) -> Suggestion:
        cause = self.fault
        if self.client:
            try:
                return await ask_for_options(self.client, context, parties, self.seconds_to_suggest)
            except Unanswered as failure:
                cause = str(failure)
        return Suggestion(notice=cause and f"The model failed to suggest options: {cause}.")

    async def aclose(self) -> None:
        if self.client:
            await self.client.close()


def make_advisor() -> Advisor:
    """The key comes from the environment or `.env`. Bad settings don't stop a server: replies name them."""
    try:
        settings = ModelSettings.load()
    except Refusal as refusal:
        return Advisor(fault=None if str(refusal).startswith("no Gemini key") else str(refusal))
    if settings.runs_locally:
        # Calls to a local model queue.
        return Advisor(ModelClient(settings), seconds_to_understand=60, seconds_to_suggest=120)
    return Advisor(ModelClient(settings))
