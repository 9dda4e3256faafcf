"""The models that a command's prompts play on: the command's own choice, and each entrant's changes to it."""

import logging
from collections.abc import Awaitable, Mapping
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

from parley_bots.llm import Model, ModelSettings, ModelUnusable, Usage
from parley_bots.llm.model import Limiter
from parley_bots.llm.settings import default_provider
from parley_bots.prompted import PromptedBot, read_strategy
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import DEFAULT_PROMPT_LENGTH

logger = logging.getLogger(__name__)

T = TypeVar("T")

BASELINE = "baseline"
"""The SPEC of the model with no strategy."""

# Long enough to sit out a free key's rate limit, with every game queueing.
MODEL_MOVE_SECONDS = 300
HARNESS_TEMPERATURE = 0.7

UNNAMED_SETTINGS = ("base_url", "key_env", "price", "prompt_length")
"""Left out of a default name, since they say nothing of how the entrant plays."""

_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("provider", "model", "thinking", "base_url", "price", "key_env"), str),
    **dict.fromkeys(("temperature", "top_p"), float),
    **dict.fromkeys(("seed", "max_tokens", "prompt_length"), int),
}
"""What a prompt's SPEC may set."""

_NO_MODEL = ModelSettings("openai", "none", thinking=None, base_url="http://localhost", key_name="", key="")


class ModelOptions:
    """Makes each model on first use, so that a command that meets no prompt needs no key."""

    def __init__(
        self,
        max_calls: int | None = None,
        concurrency: int | None = None,
        prompt_length: int | None = None,
        **shared: Any,
    ) -> None:
        """`shared` are arguments of `ModelSettings.load`, for the entrants that don't set their own."""
        self.max_calls = max_calls
        self.concurrency = concurrency
        self.prompt_length = prompt_length
        self.harness = False
        """Prompts play under the conditions of the Negotiation Challenge's harness."""
        self.only_shown = False
        """Prompts are to be shown and not played, so they need no model and no key."""
        self._shared = {name: value for name, value in shared.items() if value is not None}
        self._models: dict[ModelSettings, Model] = {}
        self._limiters: dict[tuple[str, str | None], Limiter] = {}
        self._key_hosts: dict[str, str | None] = {}
        self._calls_made = 0

    @property
    def calls_at_once(self) -> int:
        """Over all the providers that were needed."""
        return sum(limiter.concurrency for limiter in self._limiters.values())

    @property
    def usage(self) -> Usage | None:
        """Of all the models together. None if none was needed."""
        total = Usage()
        for model in self._models.values():
            total.add(model.usage)
        return total if self._models else None

    def prompted(self, source: str, settings: Mapping[str, str], config: Any) -> PromptedBot:
        """The bot for a prompt's SPEC. `config` is that of the matches to come, if it is known."""
        own = {name: _typed(name, text.strip(), source) for name, text in settings.items()}
        limit = own.pop("prompt_length", None) or self.prompt_length or DEFAULT_PROMPT_LENGTH
        strategy = "" if source == BASELINE else read_strategy(source, limit)
        chosen = _NO_MODEL if self.only_shown else self.settings_for(**own)
        if "key_env" not in own:
            self._keep_key_to_one_host(chosen)
        if "price" in self._shared and not (chosen.price or self.only_shown or chosen in self._models):
            logger.warning(
                "--price is not for %s, which its SPEC chose; give that SPEC price=IN/OUT", chosen.model
            )
        return self.bot_on(chosen, strategy, config)

    def bot_on(self, settings: ModelSettings, strategy: str, config: Any) -> PromptedBot:
        if settings not in self._models:
            limiter = self._limiters.setdefault(
                (settings.provider, settings.base_url),
                Limiter(self.concurrency or settings.usual_concurrency),
            )
            self._models[settings] = Model(settings, limiter=limiter, before_call=self._count_call)
        return PromptedBot(self._models[settings], strategy, config=config, as_harness=self.harness)

    async def closing_after(self, work: Awaitable[T]) -> T:
        try:
            return await work
        finally:
            for model in self._models.values():
                await model.aclose()

    async def _count_call(self) -> None:
        if self._calls_made == self.max_calls:
            raise ModelUnusable(f"The limit of {self.max_calls:,} model calls is reached; raise --max-calls.")
        self._calls_made += 1

    def settings_for(self, **own: Any) -> ModelSettings:
        """One provider's address and model mean nothing to another, nor one model's price to another."""
        shared = {"provider": default_provider()} | self._shared
        changed = {name for name in own if own[name] != shared.get(name)}
        if "provider" in changed:
            shared |= dict.fromkeys(("model", "thinking", "base_url"))
        if changed & {"provider", "model", "base_url"}:
            shared.pop("price", None)
        settings = ModelSettings.load(**shared | own)
        if self.harness and settings.temperature is None and settings.takes_temperature:
            return replace(settings, temperature=HARNESS_TEMPERATURE)
        return settings

    def _keep_key_to_one_host(self, settings: ModelSettings) -> None:
        host = urlsplit(settings.base_url or "").hostname
        if settings.key and (first := self._key_hosts.setdefault(settings.key_name, host)) != host:
            raise Refusal(
                "bad_setting",
                f"{settings.key_name} would go to both {first or 'Google'} and {host or 'Google'}; "
                "give one entrant @key_env=ANOTHER_VARIABLE, or @key_env=none",
            )


def _typed(name: str, text: str, source: str) -> Any:
    if name not in _SETTINGS:
        known = ", ".join(("name", *_SETTINGS))
        raise Refusal("bad_setting", f"{source} is a prompt, so it takes no {name}; it takes {known}")
    if not text:
        raise Refusal("bad_setting", f"{source}: {name} has no value")
    try:
        return _SETTINGS[name](text)
    except ValueError:
        kind = "a number" if _SETTINGS[name] is float else "a whole number"
        raise Refusal("bad_setting", f"{source}: {name} is {kind}, and not {text!r}") from None
