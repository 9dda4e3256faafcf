"""A delegate and a mediator that speak through a model. The validator still decides.

Where the model gives nothing usable, the deterministic bot moves in its place, and both the public message
and the private note say so: a lost turn would leave the group without a plan.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from parley_bots.advisor.questions import TEXT, Answer, ModelClient, Unanswered, record
from parley_bots.council import briefing
from parley_bots.council.delegates import NO_ANSWER, clipped, delegate
from parley_bots.council.mediators import mediator
from parley_bots.extraction.figures import numbers_in
from parley_bots.llm import ModelSettings
from parley_games.council.game import Council
from parley_games.council.interests import Interests
from parley_games.council.prompting import CouncilPrompter
from parley_games.wording import listed
from parley_protocol import IllegalMove
from parley_protocol.council import MEDIATOR, CouncilMove, CouncilView
from parley_protocol.errors import Refusal
from parley_protocol.prompter import Schema
from parley_sdk import StopPlaying, Turn, plays

_BY_RULE = "[By rule]"
_OVERRULED = "[By rule: the validator overruled the model.]"
_WITHHELD = "[The model's words are withheld, since they gave a figure.]"
_FAILURES_TO_GIVE_UP = 2
_SECONDS_TO_REPLY = 1.0
_PROMPTER = CouncilPrompter(rules="", move_type=CouncilMove)


class _Speech(Struct, kw_only=True):
    reasoning: str = ""
    message: str


_read_speech = Decoder(_Speech).decode


class _Prompted:
    def __init__(self, seconds: float = 15) -> None:
        """People are waiting, so a call gets at most `seconds`, however long the turn is."""
        self._seconds = seconds

    @cached_property
    def client(self) -> ModelClient:
        return ModelClient(ModelSettings.load())

    async def _ask(
        self, turn: Turn, system: str, facts: object, schema: Schema, read: Callable[[str], Answer]
    ) -> Answer:
        try:
            client = self.client
        except Refusal as refusal:
            raise StopPlaying(str(refusal)) from None
        seconds = min(self._seconds, max(turn.seconds_left - _SECONDS_TO_REPLY, turn.seconds_left / 2))
        return await client.ask(system, facts, schema, read, seconds)


@plays("council", spends_key=True)
class PromptedDelegate(_Prompted):
    """Argues from its person's description, and leaves the final vote to the validator.

    A round's three phases follow one another, and people wait for each, so it asks the model in only two:
    its first critique is the validator's, and a later round opens with the last revision.
    """

    async def move(self, view: CouncilView, turn: Turn) -> CouncilMove:
        if view.phase == "proposal" and view.round > 1:
            turn.note = "A later round opens with my last revision."
            return CouncilMove(plan=view.table[view.seat], message=f"{_BY_RULE} I stand by my revised plan.")
        safe_move = await asyncio.to_thread(delegate, view, turn)
        if not (safe_move.plan or safe_move.critiques):  # a vote, or nothing to discuss
            return safe_move
        if view.phase == "critique" and view.round == 1:
            return _marked(safe_move, _BY_RULE)
        me = Interests(view.setup.agenda, view.me)
        try:
            _check_provider_is_up(view)
            move, speech = await self._choose(view, turn, briefing.delegate_facts(view, me, safe_move))
        except Unanswered as failure:
            return _failed(safe_move, turn, failure)
        if objection := _objection(view, me, move, safe_move):
            turn.note = f"The validator overruled the model: {objection}. {turn.note}"
            return _marked(safe_move, _OVERRULED)
        if _gives_away_a_figure(speech.message, view):
            turn.note = f"{speech.reasoning}\nWithheld from the others: {speech.message}"
            return replace(move, message=_WITHHELD)
        turn.note = speech.reasoning
        return replace(move, message=clipped(speech.message))

    async def _choose(self, view: CouncilView, turn: Turn, facts: object) -> tuple[CouncilMove, _Speech]:
        def read(answer: str) -> tuple[CouncilMove, _Speech]:
            return _PROMPTER.read(answer, view), _read_speech(answer)

        schema = record(reasoning=TEXT, **_PROMPTER.schema(view)["properties"])
        move, speech = await self._ask(turn, briefing.DELEGATE, facts, schema, read)
        try:
            Council().check(view, move)
        except IllegalMove as fault:
            raise Unanswered(str(fault)) from None
        if move.critiques is not None and (missing := view.table.keys() - {view.seat, *move.critiques}):
            raise Unanswered(f"its critique of {view.setup.members[min(missing)].name}'s plan was missing")
        return move, speech


@plays("council", role=MEDIATOR, spends_key=True)
class PromptedMediator(_Prompted):
    """Tables the deterministic mediator's plan, and explains it."""

    async def move(self, view: CouncilView, turn: Turn) -> CouncilMove:
        synthesis = await asyncio.to_thread(mediator, view, turn)
        facts = briefing.mediator_facts(view, synthesis)
        try:
            speech = await self._ask(
                turn, briefing.MEDIATOR, facts, record(reasoning=TEXT, message=TEXT), _read_speech
            )
        except Unanswered as failure:
            return _failed(synthesis, turn, failure)
        turn.note = f"{turn.note}\n{speech.reasoning}"
        plan = {} if view.setup.agenda.brief else synthesis.plan or {}
        if any(option.casefold() not in speech.message.casefold() for option in plan.values()):
            turn.note += f"\nLeft out, since it may explain another plan: {speech.message}"
            return synthesis
        # The finding goes first, so that no explanation can pass off a failing plan as a success.
        return replace(synthesis, message=clipped(f"{synthesis.message} {speech.message}"))


def _objection(view: CouncilView, me: Interests, move: CouncilMove, safe_move: CouncilMove) -> str | None:
    """How the model's move would sign away its party's constraints, if it would."""
    if move.plan and move.plan != safe_move.plan and (faults := me.faults(move.plan)):
        return f"in its plan, {listed(faults)}"
    for seat, critique in (move.critiques or {}).items():
        if critique.stance != "object" and (faults := me.faults(view.table[seat])):
            name = view.setup.members[seat].name
            return f"it would {critique.stance} {name}'s plan, in which {listed(faults)}"
    return None


def _failed(move: CouncilMove, turn: Turn, cause: Unanswered) -> CouncilMove:
    turn.note = f"The model failed: {cause}.\n{turn.note}"
    return _marked(move, NO_ANSWER)


def _marked(move: CouncilMove, mark: str) -> CouncilMove:
    return replace(move, message=clipped(f"{mark} {move.message}"))


def _check_provider_is_up(view: CouncilView) -> None:
    """In an outage, each further phase would only wait out its deadline."""
    mine = [entry.message for entry in view.history if entry.seat == view.seat]
    asked = [message for message in mine if not message.startswith(_BY_RULE)][-_FAILURES_TO_GIVE_UP:]
    if sum(message.startswith(NO_ANSWER) for message in asked) == _FAILURES_TO_GIVE_UP:
        raise Unanswered("it was not asked again after two failures in a row")


def _gives_away_a_figure(message: str, view: CouncilView) -> bool:
    """Any number could be a budget, a score or a threshold, unless it is part of a public name."""
    issues, members = view.setup.agenda.issues, view.setup.members.values()
    options = [option for issue in issues for option in issue.options]
    names = [issue.name for issue in issues] + [member.name for member in members]
    names += [name for option in options for name in (option.name, *option.tags)]
    # Small numbers in words, as in "the two of us", are none of these.
    spoken = re.sub(
        r"\b(?:one|two|three|four|five|six|seven|eight|nine)\b(?! (?:hundred|thousand))", "", message.lower()
    )
    return not numbers_in(spoken) <= numbers_in("; ".join(names))


gemini_delegate = PromptedDelegate()
gemini_mediator = PromptedMediator()

# Loading the SDK takes a second or two, which must not come out of the first round.
with suppress(Refusal):
    gemini_delegate.client.load()
    gemini_mediator.client.load()
