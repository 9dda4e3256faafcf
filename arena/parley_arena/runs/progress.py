"""A folder in which a long run keeps its matches as it goes, so that the same command can carry it on.

The matches are in the referee's own databases, which outlive a kill. Beside them is the plan: all that must
be the same for the rest of the run to belong with its start.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from parley_arena.entrants.sandbox.runner import Runner
from parley_arena.entrants.specs import AnyEntrant, Spec
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Settings

VERSION = 1
_PLAN = "plan.json"


class Plan(Struct):
    """A stored format."""

    facts: dict[str, Any]
    drawn_seed: int | None = None
    """For a run that was given none."""
    version: int = VERSION

    @property
    def digest(self) -> str:
        return _digest(msgspec.json.encode(self.facts, order="sorted"))[:8]


def plan_of(tournaments: Iterable[Settings], entrants: Iterable[tuple[str, AnyEntrant]]) -> Plan:
    """Each entrant comes with its SPEC."""
    facts: dict[str, Any] = {}
    for settings in tournaments:
        for name, value in msgspec.to_builtins(settings).items():
            facts.setdefault(name, []).append(_digest(msgspec.json.encode(value)))
    for spec, entrant in entrants:
        facts.setdefault("the entrants", []).append(entrant.name)
        facts |= {f"the {what} of {entrant.name}": fact for what, fact in _facts_of(spec, entrant).items()}
    return Plan(msgspec.json.decode(msgspec.json.encode(facts)))


def keep_progress(folder: Path, plan: Plan) -> Plan | None:
    """Ready the folder, and give the plan of the run that it already holds, if any. Another is refused."""
    path = folder / _PLAN
    try:
        if path.exists():
            return _same_plan(msgspec.json.decode(path.read_bytes(), type=Plan), plan, folder)
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        if any(each != draft for each in folder.iterdir()):
            raise Refusal("bad_setting", f"{folder} holds other files; name a new folder for the progress")
        draft.write_bytes(msgspec.json.encode(plan))
        draft.replace(path)
    except OSError as error:
        raise Refusal("bad_setting", f"can't keep the progress in {folder}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise Refusal("bad_file", f"{path} is not the plan of a run: {error}") from None
    return None


def _same_plan(kept: Plan, wanted: Plan, folder: Path) -> Plan:
    if kept.version > VERSION:
        raise Refusal(
            "bad_file", f"{folder} has format version {kept.version}; upgrade Parley to carry it on"
        )
    # A setting that a later Parley added is not in the kept plan, and was at its default.
    if changed := [name for name, fact in kept.facts.items() if wanted.facts.get(name) != fact]:
        named = ["the entrants"] if "the entrants" in changed else changed
        raise Refusal(
            "conflict",
            f"{folder} holds a run that differs in {', '.join(named)}; "
            "give the same command as then, or name a new folder",
        )
    return kept


def _facts_of(text: str, entrant: AnyEntrant) -> dict[str, Any]:
    """Not a model's address or its limit on tokens, which may be what had to be put right."""
    if isinstance(bot := entrant.bot, PromptedBot):
        settings = bot.model.settings
        return {
            "strategy": _digest(bot.strategy.encode()),
            "model": (settings.provider, settings.model),
            "thinking": settings.thinking,
            "temperature": settings.temperature,
            "price": settings.price,
            "conditions": bot.as_harness,
        }
    if isinstance(bot, Runner) and bot.program.sha256:
        return {"code": bot.program.sha256}
    spec = Spec.parse(text)
    path = Path(spec.source.rpartition(":")[0] if ".py:" in spec.source else spec.source)
    return {
        "code": [_digest(path.read_bytes())] if path.is_file() else spec.source,
        "settings": spec.settings,
    }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
