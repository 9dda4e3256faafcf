"""Chooses between Gemini and the rules, and says which ran and why."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from parley_bots.advisor.options import ask_for_options
from parley_bots.advisor.questions import ModelClient, Unanswered
from parley_bots.advisor.understanding import ask_for_constraints
from parley_bots.extraction import annotate, extract, second_look
from parley_bots.llm import ModelSettings
from parley_protocol.constraints import Constraints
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
    def has_model(self) -> bool:
        return self.client is not None

    async def understand(
        self, text: str, issues: Sequence[Issue] = (), aliases: Aliases | None = None
    ) -> Understanding:
        # In a thread, since the longest text takes long enough to delay the referee.
        by_rules = await asyncio.to_thread(_read_by_rules, text, issues, aliases or {})
        cause = self.fault
        if self.client and text.strip():
            try:
                found = await ask_for_constraints(self.client, text, issues, self.seconds_to_understand)
            except Unanswered as failure:
                cause = str(failure)
            else:
                if found != Constraints() or by_rules == Constraints():
                    checked = await asyncio.to_thread(second_look, text, found, issues, aliases or {})
                    return Understanding(checked, "gemini")
                cause = "it left out all that was said"
        return Understanding(by_rules, "rules", cause and f"Gemini failed, so rules read the text: {cause}.")

    async def suggest(self, context: str, parties: Sequence[Party]) -> Suggestion:
        cause = self.fault
        if self.client:
            try:
                return await ask_for_options(self.client, context, parties, self.seconds_to_suggest)
            except Unanswered as failure:
                cause = str(failure)
        return Suggestion(notice=cause and f"Gemini failed to suggest options: {cause}.")

    async def aclose(self) -> None:
        if self.client:
            await self.client.close()


def _read_by_rules(text: str, issues: Sequence[Issue], aliases: Aliases) -> Constraints:
    return annotate(text, extract(text, issues, aliases), issues, aliases)


def make_advisor() -> HouseAdvisor:
    """The key comes from the environment or `.env`. Bad settings don't stop a server: replies name them."""
    try:
        settings = ModelSettings.load()
    except Refusal as refusal:
        return HouseAdvisor(fault=None if str(refusal).startswith("no Gemini key") else str(refusal))
    return HouseAdvisor(ModelClient(settings) if settings.provider == "gemini" else None)
