"""The models that a command's prompts play on: the command's own choice, and each entrant's changes to it."""

import logging
from collections.abc import Awaitable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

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

_FRACTIONS = ("temperature", "top_p")
_NO_MODEL = ModelSettings("openai", "none", thinking=None, base_url="http://localhost", key_name="", key="")


class _Choice(Struct, frozen=True):
    """What a prompt's SPEC may set."""

    provider: str | None = None
    model: str | None = None
    thinking: str | None = None
    base_url: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    price: str | None = None
    key_env: str | None = None
    prompt_length: int | None = None

    @classmethod
    def parse(cls, settings: Mapping[str, str], source: str) -> "_Choice":
        for name, value in settings.items():
            if name not in cls.__struct_fields__:
                known = ", ".join(("name", *cls.__struct_fields__))
                raise Refusal("bad_setting", f"{source} is a prompt, so it takes no {name}; it takes {known}")
            if not value.strip():
                raise Refusal("bad_setting", f"{source}: {name} has no value")
        typed = {name: value.strip() for name, value in settings.items()}
        typed |= {name: f"0{typed[name]}" for name in _FRACTIONS if typed.get(name, "").startswith(".")}
        try:
            return msgspec.convert(typed, cls, strict=False)
        except msgspec.ValidationError as error:
            name = str(error).rpartition("$.")[2].rstrip("`")
            kind = "a number" if name in _FRACTIONS else "a whole number"
            raise Refusal("bad_setting", f"{source}: {name} is {kind}, and not {typed[name]!r}") from None


@dataclass
class ModelOptions:
    """Makes each model on first use, so that a command that meets no prompt needs no key."""

    provider: str | None = None
    name: str | None = None
    thinking: str | None = None
    base_url: str | None = None
    max_calls: int | None = None
    concurrency: int | None = None
    _: KW_ONLY
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    price: str | None = None
    prompt_length: int | None = None
    harness: bool = False
    """Prompts play under the conditions of the Negotiation Challenge's harness."""
    only_shown: bool = False
    """Prompts are to be shown and not played, so they need no model and no key."""
    _models: dict[ModelSettings, Model] = field(default_factory=dict, init=False)
    _limiters: dict[tuple[str, str | None], Limiter] = field(default_factory=dict, init=False)
    _key_hosts: dict[str, str | None] = field(default_factory=dict, init=False)
    _calls_made: int = field(default=0, init=False)

    @property
    def settings(self) -> ModelSettings:
        """Those of an entrant that sets nothing itself."""
        return self._settings_for(_Choice())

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
        own = _Choice.parse(settings, source)
        limit = own.prompt_length or self.prompt_length or DEFAULT_PROMPT_LENGTH
        strategy = "" if source == BASELINE else read_strategy(source, limit)
        chosen = _NO_MODEL if self.only_shown else self._settings_for(own)
        if not own.key_env:
            self._keep_key_to_one_host(chosen)
        if self.price and not (chosen.price or self.only_shown or chosen in self._models):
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
                await model.close()

    async def _count_call(self) -> None:
        if self._calls_made == self.max_calls:
            raise ModelUnusable(f"The limit of {self.max_calls:,} model calls is reached; raise --max-calls.")
        self._calls_made += 1

    def _settings_for(self, own: _Choice) -> ModelSettings:
        """One provider's address and model mean nothing to another, nor one model's price to another."""
        shared: dict[str, Any] = {
            "temperature": self.temperature,
            "top_p": self.top_p,
            "max_tokens": self.max_tokens,
        }
        if own.provider in (None, self.provider or default_provider()):
            shared |= {"provider": self.provider, "model": self.name}
            shared |= {"thinking": self.thinking, "base_url": self.base_url}
            if own.model in (None, self.name) and own.base_url in (None, self.base_url):
                shared["price"] = self.price
        given = {name: value for name, value in asdict(own).items() if value is not None}
        given.pop("prompt_length", None)
        settings = ModelSettings.load(**shared | given)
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
