"""Reads by the rules, adds what a model suggests, and says if the model failed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from parley_bots.advisor.options import ask_for_options
from parley_bots.advisor.questions import ModelClient, Unanswered
from parley_bots.advisor.reading import ask_for_items, with_items
from parley_bots.extraction.reader import constraints_of, read_clauses
from parley_bots.llm import ModelSettings
from parley_games.matching.index import OptionIndex
from parley_protocol.council import Aliases, Issue, Party
from parley_protocol.errors import Refusal
from parley_protocol.mediation import Suggestion, Understanding


@dataclass(frozen=True)
class HouseAdvisor:
    client: ModelClient | None = None
    fault: str | None = None
    """Why there is no client although the host meant there to be."""
    seconds_to_understand: float = 10
    seconds_to_suggest: float = 25

    @property
    def provider(self) -> str | None:
        return self.client.settings.label if self.client else None

    async def understand(
        self, text: str, issues: Sequence[Issue] = (), aliases: Aliases | None = None
    ) -> Understanding:
        # In a thread, since the longest text takes long enough to delay the referee.
        index = await asyncio.to_thread(OptionIndex, issues, aliases or {})
        readings = await asyncio.to_thread(list, read_clauses(text, index))
        cause = self.fault
        if self.client and text.strip():
            try:
                items = await ask_for_items(self.client, text, issues, self.seconds_to_understand)
            except Unanswered as failure:
                cause = str(failure)
            else:
                found = constraints_of(await asyncio.to_thread(with_items, readings, items, index))
                return Understanding(
                    found, "gemini" if self.client.settings.provider == "gemini" else "model"
                )
        notice = cause and f"The model failed, so rules read the text: {cause}."
        return Understanding(constraints_of(readings), "rules", notice)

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


def make_advisor() -> HouseAdvisor:
    """The key comes from the environment or `.env`. Bad settings don't stop a server: replies name them."""
    try:
        settings = ModelSettings.load()
    except Refusal as refusal:
        return HouseAdvisor(fault=None if str(refusal).startswith("no Gemini key") else str(refusal))
    if settings.runs_locally:
        # Calls to a local model queue.
        return HouseAdvisor(ModelClient(settings), seconds_to_understand=60, seconds_to_suggest=120)
    return HouseAdvisor(ModelClient(settings))
