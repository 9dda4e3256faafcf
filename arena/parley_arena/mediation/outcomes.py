"""A poll's result, kept person by person so that each is shown only what they may know."""

from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from parley_protocol.mediation import Agent, MediationReply
from parley_protocol.polls import PollResult


class Outcome(Struct, frozen=True):
    """Part of a stored poll."""

    public: PollResult
    to_check: dict[str, list[str]]
    """By name."""
    conflict: list[tuple[str, str]]
    fixes: list[tuple[list[str], str]]
    """Each with the names of those whom it asks."""

    def seen_with(self, visible: Container[str]) -> PollResult:
        to_check = [
            line
            for name, lines in self.to_check.items()
            for line in (lines if name in visible else [f"{name} has something to check"])
        ]
        conflict = (
            text if name in visible else f"something that {name} needs" for name, text in self.conflict
        )
        return replace(
            self.public,
            to_check=[*to_check, *self.public.to_check],
            conflict=list(dict.fromkeys(conflict)),
            fixes=[summary for names, summary in self.fixes if all(name in visible for name in names)],
        )


def outcome_of(reply: MediationReply, notes: list[str]) -> Outcome:
    """`notes` are for everyone."""
    plan = reply.final_plan
    public = PollResult(
        status=reply.status,
        choices=plan.choices,
        cost=plan.cost,
        currency=plan.currency,
        explanation=plan.explanation,
        to_check=notes if reply.is_valid else [],
        conflict=[],
        fixes=[],
        debate=[(message.sender, message.content["message"]) for message in reply.messages],
    )
    return Outcome(
        public,
        {agent.name: lines for agent in reply.agents if reply.is_valid and (lines := _open_points(agent))},
        [(need.stakeholder, need.text) for need in reply.conflict.constraints] if reply.conflict else [],
        [(list(fix.changes), fix.summary) for fix in reply.fixes],
    )


def _open_points(agent: Agent) -> list[str]:
    reasons = [check.reason for check in agent.checks if check.verdict != "met"]
    return [
        f"{agent.name}: {each}"
        for each in (*reasons, *(f"“{each}” was not understood" for each in agent.unread))
    ]
