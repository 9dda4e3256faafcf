"""Scores the council on chat messages: python -m benchmarks.council_messages FILE.jsonl [FILE.jsonl ...]

Each line has one person's `text`, an `issue` with its options, and `never`: the options that the text rules
out. The text is read by the rules, and the mediator's plan is judged.
"""

import argparse
import asyncio
from pathlib import Path
from typing import NamedTuple

import msgspec

from parley_arena.mediation.preparation import playable, prepare
from parley_bots.advisor import Advisor
from parley_games.council.survey import Survey
from parley_protocol.council import Issue
from parley_protocol.helpers.text import decode_text
from parley_protocol.mediation import MediationRequest, Stakeholder


class Message(msgspec.Struct):
    text: str
    never: list[str]
    issue: Issue


class Outcome(NamedTuple):
    choice: str | None
    """None if no plan passes."""
    to_check: list[str]
    is_right: bool

    @property
    def is_agreed(self) -> bool:
        return self.choice is not None and not self.to_check


def read_messages(path: Path) -> list[Message]:
    return msgspec.json.Decoder(Message).decode_lines(decode_text(path.read_bytes(), path.name))


async def mediate(message: Message) -> Outcome:
    people = (Stakeholder(name="Sam", constraints=message.text),)
    request = MediationRequest(context="", stakeholders=people, issues=(message.issue,))
    survey = Survey(playable((await prepare(Advisor(), request, ())).request))
    if (plan := survey.best_plan()) is None:
        return Outcome(None, [], False)
    choice = plan[message.issue.name]
    return Outcome(choice, list(survey.interests[0].to_check(plan)), choice not in message.never)


async def score(path: Path) -> None:
    messages = read_messages(path)
    outcomes = [await mediate(message) for message in messages]
    for message, outcome in zip(messages, outcomes, strict=True):
        if not (outcome.is_right and outcome.is_agreed):
            mark = "to check" if outcome.is_right else "SILENT" if outcome.is_agreed else "WRONG"
            print(f"{mark}: {message.text!r} -> {outcome.choice}", *outcome.to_check, sep="\n    ")
    print(
        f"{path.name}: of {len(messages)}, {sum(each.is_right for each in outcomes)} get a right plan, "
        f"{sum(each.is_right and each.is_agreed for each in outcomes)} are plainly agreed on one, and "
        f"{sum(each.is_agreed and not each.is_right for each in outcomes)} break a need in silence"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for file in parser.parse_args().files:
        asyncio.run(score(file))
