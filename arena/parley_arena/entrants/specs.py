"""What a SPEC, such as `mine.py:Careful@patience=3`, says, and what its entrant is called."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from parley_arena.entrants.models import BASELINE, UNNAMED_SETTINGS
from parley_arena.entrants.sandbox.program import JAVASCRIPT
from parley_arena.entrants.submissions.batch import is_container
from parley_bots.prompted import EXAMPLES
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import name_key
from parley_protocol.plugins import Plugins

SPEC_HELP = "A house bot's name, file.py[:name], file.js, module:name, or a strategy prompt's .txt file."

_CODE = (".py", *JAVASCRIPT)
_SETTINGS_START = re.compile(r"@(?=\w+=)")
_NEXT_SETTING = re.compile(r",\s*(?=\w+=)")


@dataclass(frozen=True)
class Spec:
    source: str
    settings: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        source, *rest = _SETTINGS_START.split(text, maxsplit=1)
        settings: dict[str, str] = {}
        for setting in _NEXT_SETTING.split(rest[0]) if rest else ():
            key, _, value = setting.partition("=")
            if key in settings:
                raise Refusal("bad_setting", f"{text} sets {key} twice")
            settings[key] = value
        return cls(source, settings)

    @property
    def arguments(self) -> dict[str, str]:
        """The settings that are for the bot itself."""
        return {key: value for key, value in self.settings.items() if key != "name"}

    @property
    def is_handed_in(self) -> bool:
        """It is a folder, a zip or a notebook. A house bot or an example prompt of that name comes first."""
        source = self.source
        is_built_in = source in (BASELINE, *EXAMPLES, *Plugins().bots.names())
        return bool(source) and is_container(Path(source)) and not is_built_in

    @property
    def is_code(self) -> bool:
        """It is a file or a module of the user's own."""
        return bool(self.module) and not is_prompt(self.source)

    @property
    def is_own(self) -> bool:
        """It is such code, or a bot that another package has installed."""
        installed = Plugins().bots.entry_points.get(self.source)
        return self.is_code or (installed is not None and not installed.module.startswith("parley_bots."))

    @property
    def module(self) -> str:
        """The file or the module that holds its code, without the name of the bot in it."""
        return self.source if self.source.endswith(_CODE) else self.source.rpartition(":")[0]

    @property
    def names_a_file(self) -> bool:
        return self.module.endswith(_CODE)

    @property
    def file(self) -> Path | None:
        """Of code that is the user's own, and not installed."""
        package = Path(*self.module.split("."))
        candidates = (Path(self.module), Path(f"{package}.py"), package / "__init__.py")
        return next((path for path in candidates if self.is_code and path.is_file()), None)

    @property
    def needs_a_process(self) -> bool:
        return self.is_handed_in or self.source.endswith(JAVASCRIPT)

    @property
    def name(self) -> str:
        stem, shown = Path(self.source).stem, self.arguments
        if is_prompt(self.source):
            shown = {key: value for key, value in shown.items() if key not in UNNAMED_SETTINGS}
        elif self.is_handed_in and Path(self.source).is_dir():
            stem = Path(self.source).resolve().name
        elif stem == "__init__":
            stem = Path(self.source).resolve().parent.name
        elif not (self.is_handed_in or self.source.endswith(_CODE)):
            module, _, stem = self.source.rpartition(":")
            if stem == "MAIN_AGENT":
                # Every package of the Automated Negotiation League has one.
                stem = Path(module).name.removesuffix(".py").rpartition(".")[2]
        return self.settings.get("name", _default_name(stem, shown))


def is_prompt(spec: str) -> bool:
    source = Spec.parse(spec).source
    if source.lower().endswith((".txt", ".md")):
        return True
    return source in (BASELINE, *EXAMPLES) and source not in Plugins().bots.names()


class Names:
    """Hands out names. One that is wanted twice becomes `name` and `name-2`."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(name_key, taken))
        self._reserved: set[str] = set()

    def reserve(self, names: Iterable[str]) -> None:
        """These will be wanted, so a second `ada` must not become the `ada-2` that is someone else."""
        self._reserved.update(map(name_key, names))

    def take(self, wanted: str) -> str:
        name, number = wanted, 1
        while name_key(name) in self._taken or (number > 1 and name_key(name) in self._reserved):
            number += 1
            name = shortened(f"{wanted}-{number}")
        self._taken.add(name_key(name))
        return name


def _default_name(stem: str, settings: Mapping[str, str]) -> str:
    listed = ",".join(f"{key}={value}" for key, value in settings.items())
    return shortened(f"{stem}@{listed}" if listed else stem)


def shortened(name: str) -> str:
    """Without its middle, since the entrants of a sweep mostly differ at the end."""
    head = limits.NAME_LENGTH // 3
    tail = limits.NAME_LENGTH - head - 1
    return name if len(name) <= limits.NAME_LENGTH else f"{name[:head]}…{name[-tail:]}"
