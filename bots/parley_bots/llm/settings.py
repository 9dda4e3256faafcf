"""Which model to call, how, and with which key."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import read_env_file
from parley_sdk.address import is_local

DEFAULT_GEMINI_MODEL = "gemini-3.5-flash-lite"
DEFAULT_MAX_TOKENS = 4_096
THINKING_LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh")
NO_KEY = "none"

# Google ignores temperature and top_p from 3.5 Flash-Lite and 3.6 Flash on. These came before.
_GEMINI_WITH_SAMPLING = r"[12][.-]|3-|3\.1-|3\.5-flash(?!-lite)"
_IGNORES_TEMPERATURE = re.compile(rf"\bgemini-(?!{_GEMINI_WITH_SAMPLING})(\d|.*-latest)", re.IGNORECASE)


class _Provider(NamedTuple):
    key_names: tuple[str, ...]
    url_name: str
    default_url: str | None = None
    default_model: str | None = None


PROVIDERS = {
    "gemini": _Provider(
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL", default_model=DEFAULT_GEMINI_MODEL
    ),
    "openai": _Provider(("OPENAI_API_KEY",), "OPENAI_BASE_URL", default_model="default"),
    "openrouter": _Provider(("OPENROUTER_API_KEY",), "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1"),
    "ollama": _Provider(("OLLAMA_API_KEY",), "OLLAMA_BASE_URL", "http://127.0.0.1:11434"),
}


@dataclass(frozen=True)
class ModelSettings:
    provider: str
    model: str
    thinking: str | None
    base_url: str | None
    key_name: str
    key: str = field(repr=False)
    temperature: float | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
    """For one answer, with its thinking."""
    price: tuple[float, ...] | None = None
    """Of a million tokens: read, written and, if it was given, read from the cache."""
    top_p: float | None = None
    seed: int | None = None
    is_vertex: bool = False
    project: str | None = None
    """On Vertex AI. With one, Google's default credentials replace the key."""
    location: str | None = None

    @classmethod
    def load(
        cls,
        provider: str | None = None,
        model: str | None = None,
        thinking: str | None = None,
        base_url: str | None = None,
        price: str | None = None,
        key_env: str | None = None,
        **fields: Any,
    ) -> "ModelSettings":
        """Whatever isn't given comes from the environment, then from `.env`. Raises `Refusal`."""
        provider = provider or default_provider()
        if provider not in PROVIDERS:
            raise Refusal("bad_message", f"there is no provider {provider!r}; try {', '.join(PROVIDERS)}")
        if _variable("PARLEY_PROVIDER") in (None, provider):
            model, thinking = model or _variable("PARLEY_MODEL"), thinking or _variable("PARLEY_THINKING")
        known = PROVIDERS[provider]
        if not (model := model or known.default_model):
            raise Refusal("bad_setting", f"{provider} has no default model; give --model, or SPEC@model=NAME")
        # These are the variables that Google's SDK reads.
        switch = _variable("GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI") or ""
        if is_vertex := provider == "gemini" and switch.lower() in ("true", "1"):
            known = known._replace(url_name="GOOGLE_VERTEX_BASE_URL")
            fields["project"] = _variable("GOOGLE_CLOUD_PROJECT")
            fields["location"] = _variable("GOOGLE_CLOUD_LOCATION") or "global"
        key_name, key = _first_set(*([key_env] if key_env else known.key_names))
        if key_env == NO_KEY or fields.get("project"):
            key = ""
        elif key_env and not key:
            # Not quoted, since it may be the key itself.
            raise Refusal("unauthorized", "key_env must name a variable that is set, or be none")
        thinking = thinking or ("low" if provider == "gemini" else None)
        base_url = base_url or _variable(known.url_name) or known.default_url
        fields["price"] = None if price is None else _parsed_price(price)
        return cls(provider, model, thinking, base_url, key_name, key, is_vertex=is_vertex, **fields)

    def __post_init__(self) -> None:
        self._check_key()
        if self.thinking not in (None, *THINKING_LEVELS):
            levels = ", ".join(THINKING_LEVELS)
            raise Refusal("bad_message", f"there is no thinking level {self.thinking!r}; try {levels}")
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise Refusal("bad_setting", f"a temperature is from 0 to 2, and not {self.temperature:g}")
        if self.top_p is not None and not 0 < self.top_p <= 1:
            raise Refusal("bad_setting", f"top_p is above 0 and at most 1, and not {self.top_p:g}")
        if self.seed is not None and not 0 <= self.seed < 2**31:
            raise Refusal("bad_setting", f"a model's seed is from 0 to {2**31 - 1:,}, and not {self.seed}")
        if not self.takes_temperature and (ignored := [name for name in self.sampling if name != "seed"]):
            raise Refusal(
                "bad_setting",
                f"{ignored[0]} has no effect on {self.model}, nor on any Gemini since 3.5 Flash-Lite; "
                "leave it out, or choose another model",
            )
        if self.max_tokens < 1:
            raise Refusal("bad_setting", f"the limit on tokens is 1 or more, and not {self.max_tokens}")
        if (self.base_url or self.provider != "gemini") and not _is_http_url(self.base_url or ""):
            raise Refusal(
                "bad_message",
                f"{self.provider} needs its server's address, like http://127.0.0.1:8080/v1: set "
                f"{PROVIDERS[self.provider].url_name}, or give --base-url with --provider, or SPEC@base_url=",
            )

    @property
    def sampling(self) -> dict[str, float]:
        """Those of the settings for sampling that were given. Every provider has these names for them."""
        given = {"temperature": self.temperature, "top_p": self.top_p, "seed": self.seed}
        return {name: value for name, value in given.items() if value is not None}

    @property
    def takes_temperature(self) -> bool:
        return not _IGNORES_TEMPERATURE.search(self.model)

    @property
    def label(self) -> str:
        """What messages call the provider."""
        if self.provider == "gemini":
            return "Vertex AI" if self.is_vertex else "Gemini"
        return urlsplit(self.base_url or "").netloc.rpartition("@")[2]

    @property
    def runs_locally(self) -> bool:
        """If so, calls that are sent together only queue."""
        return self.provider in ("openai", "ollama") and is_local(self.base_url or "")

    @property
    def usual_concurrency(self) -> int:
        return 2 if self.runs_locally else 20

    def quotable(self, said: str) -> str:
        """A provider's words on one short line, without the key, which some quote in their errors."""
        said = said.replace(self.key, "[key]") if self.key else said
        return " ".join(said.split())[:300].rstrip(".")

    def _check_key(self) -> None:
        if not (self.key.isascii() and self.key.isprintable()):
            raise Refusal("unauthorized", f"{self.key_name} holds a character that no key has; copy it again")
        if self.key or self.project:
            return
        if self.is_vertex:
            raise Refusal("unauthorized", "Vertex AI needs GOOGLE_CLOUD_PROJECT, or a key in GOOGLE_API_KEY")
        if self.provider == "gemini":
            raise Refusal(
                "unauthorized",
                "no Gemini key: set GEMINI_API_KEY in the environment or in a .env file, "
                "or use a local model with --provider openai --base-url URL",
            )
        if self.provider == "openrouter":
            raise Refusal(
                "unauthorized", "no OpenRouter key: set OPENROUTER_API_KEY in the environment or in .env"
            )


def default_provider() -> str:
    return _variable("PARLEY_PROVIDER") or "gemini"


def _first_set(*names: str) -> tuple[str, str]:
    """The first variable that is set, with its value; or else the last name."""
    sources = os.environ, read_env_file()
    found = ((name, source.get(name, "").strip()) for source in sources for name in names)
    return next((pair for pair in found if pair[1]), (names[-1], ""))


def _variable(*names: str) -> str | None:
    return _first_set(*names)[1] or None


def _parsed_price(text: str) -> tuple[float, ...]:
    amount = r"\s*\$?(\d{1,6}(?:\.\d*)?|\.\d+)\s*"
    if not (found := re.fullmatch(f"{amount}/{amount}(?:/{amount})?", text)):
        form = "IN/OUT or IN/OUT/CACHED for a million tokens, such as 0.10/0.40"
        raise Refusal("bad_setting", f"a price is {form}, not {text!r}")
    return tuple(float(each) for each in found.groups() if each)


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
