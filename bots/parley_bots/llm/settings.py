"""Which model to call, and with which key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from parley_protocol.errors import Refusal
from parley_protocol.helpers.env_file import read_env_file
from parley_sdk.address import is_local

DEFAULT_GEMINI_MODEL = "gemini-3.5-flash-lite"
_KEY_NAMES = {"gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "openai": ("OPENAI_API_KEY",)}
_URL_NAMES = {"gemini": "GOOGLE_GEMINI_BASE_URL", "openai": "OPENAI_BASE_URL"}
_THINKING_LEVELS = ("minimal", "low", "medium", "high", "xhigh")


@dataclass(frozen=True)
class ModelSettings:
    provider: str
    model: str
    thinking: str | None
    base_url: str | None
    key_name: str
    key: str = field(repr=False)

    @classmethod
    def load(
        cls,
        provider: str | None = None,
        model: str | None = None,
        thinking: str | None = None,
        base_url: str | None = None,
    ) -> "ModelSettings":
        """Whatever isn't given comes from the environment, then from `.env`. Raises `Refusal`."""
        sources = (os.environ, read_env_file())

        def look_up(*names: str) -> tuple[str, str]:
            found = ((name, (source.get(name) or "").strip()) for source in sources for name in names)
            return next((pair for pair in found if pair[1]), (names[-1], ""))

        provider = provider or look_up("PARLEY_PROVIDER")[1] or "gemini"
        if provider not in _KEY_NAMES:
            raise Refusal("bad_message", f"there is no provider {provider!r}; try {', '.join(_KEY_NAMES)}")
        is_gemini = provider == "gemini"
        key_name, key = look_up(*_KEY_NAMES[provider])
        return cls(
            provider=provider,
            model=model or look_up("PARLEY_MODEL")[1] or (DEFAULT_GEMINI_MODEL if is_gemini else "default"),
            thinking=thinking or look_up("PARLEY_THINKING")[1] or ("low" if is_gemini else None),
            base_url=base_url or look_up(_URL_NAMES[provider])[1] or None,
            key_name=key_name,
            key=key,
        )

    def __post_init__(self) -> None:
        if self.provider == "gemini" and not self.key:
            raise Refusal(
                "unauthorized",
                "no Gemini key: set GEMINI_API_KEY in the environment or in a .env file, "
                "or use a local model with --provider openai --base-url URL",
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise Refusal("unauthorized", f"{self.key_name} holds a character that no key has; copy it again")
        if self.thinking not in (None, *_THINKING_LEVELS):
            levels = ", ".join(_THINKING_LEVELS)
            raise Refusal("bad_message", f"there is no thinking level {self.thinking!r}; try {levels}")
        if (self.base_url or self.provider == "openai") and not _is_http_url(self.base_url or ""):
            raise Refusal(
                "bad_message", "--base-url must name the model's server, like http://127.0.0.1:8080/v1"
            )

    @property
    def label(self) -> str:
        """What messages call the provider."""
        if self.provider == "gemini":
            return "Gemini"
        return urlsplit(self.base_url or "").netloc.rpartition("@")[2]

    @property
    def runs_locally(self) -> bool:
        """If so, calls that are sent together only queue."""
        return self.provider != "gemini" and is_local(self.base_url or "")

    def redact(self, text: str) -> str:
        """Some providers quote the key in their errors."""
        return text.replace(self.key, "[key]") if self.key else text


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
