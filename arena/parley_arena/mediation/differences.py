"""What a simulation changed."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from parley_protocol.mediation import Difference, MediationReply


def differences(before: MediationReply, after: MediationReply) -> list[Difference]:
    old, new = dict(_facts(before)), dict(_facts(after))
    return [Difference(*key, old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)]


def _facts(reply: MediationReply) -> Iterator[tuple[tuple[str, str | None], Any]]:
    yield ("is_valid", None), reply.is_valid
    yield ("status", None), reply.status
    yield ("harmony_score", None), reply.harmony_score
    yield ("cost", None), reply.final_plan.cost
    for issue, option in reply.final_plan.choices.items():
        yield ("choice", issue), option
    for agent in reply.agents:
        facts = asdict(agent.constraints) | {"threshold": agent.threshold, "utility": agent.utility}
        for what, value in facts.items():
            yield (what, agent.name), value
