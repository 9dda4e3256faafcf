"""A match of `council`: who wants what, each phase of the debate, and the vote."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby

from parley_games.council.validator import Interests
from parley_games.matching.migrations import with_grid
from parley_games.wording import listed, money, spelled
from parley_protocol.council import MEDIATOR_SEAT, CouncilEntry, CouncilScenario, CouncilSetup, Critique, Plan
from parley_protocol.narration import Block, Line, Narrator, Table, figure, inline, quoting, retyped, speech
from parley_protocol.records import MatchRecord, TurnRecord

_STANCES = {"support": "supports", "accept": "can live with", "object": "objects to"}
_HEADINGS = {
    "proposal": "Round {}: proposals",
    "critique": "Round {}: critiques",
    "revision": "Round {}: revisions",
    "synthesis": "The mediator's plan",
    "ratification": "The vote",
}


class CouncilNarrator(Narrator):
    def __init__(self, record: MatchRecord, notes: bool = True) -> None:
        super().__init__(record, notes)
        self._setup: CouncilSetup = retyped(record.setup, CouncilSetup)
        self._history: list[CouncilEntry] = retyped(record.history, list[CouncilEntry])
        scenario = retyped(record.scenario, CouncilScenario | None)
        parties = with_grid(scenario).parties if scenario else ()
        self._parties = dict(zip(self._setup.members, parties, strict=False))
        """Empty until the record reveals them."""

    def moves(self) -> Iterator[str]:
        return (quoting(self._sentence(entry), entry.message) for entry in self._history)

    def play(self) -> Iterator[Block]:
        # Turns are recorded as they arrive, and a sealed phase's entries in seat order.
        turns: defaultdict[str, deque[TurnRecord]] = defaultdict(deque)
        for turn in self.record.turns:
            turns[turn.seat].append(turn)
        for heading, entries in groupby(self._history, lambda e: _HEADINGS[e.phase].format(e.round)):
            yield Line(heading, "heading")
            for entry in entries:
                yield Line(self._sentence(entry) + self._caveat(entry))
                yield from speech(entry.message)
                yield from self.circumstances(turns[entry.seat].popleft())
        for unopened in turns.values():
            for turn in unopened:
                yield from self.circumstances(turn)

    def result(self) -> Iterator[Block]:
        yield Line(self.ending(), "heading")
        yield from self.scores()

    def setup(self) -> Iterator[Block]:
        members, needed = self._setup.members, self._setup.quorum
        vetoes = listed(member.name for member in members.values() if member.veto)
        quorum = f"A plan needs {needed} of {len(members)} parties{vetoes and f', including {vetoes}'}."
        yield Line(f"{self._setup.agenda.context} {quorum}".strip())
        yield Line(", ".join(f"{seat} is {member.name}" for seat, member in members.items()))
        yield self._options_table()
        for party in self._parties.values():
            stated = retyped(party.constraints, dict) if party.constraints else {}
            if wishes := inline({name: value for name, value in stated.items() if value is not False}):
                yield Line(f"{party.name}: {wishes}")

    def _options_table(self) -> Table:
        agenda = self._setup.agenda
        parties = self._parties.items()
        scoring = {seat: each for seat, each in parties if each.scores or each.threshold is not None}
        rows = []
        for issue in agenda.issues:
            for place, option in enumerate(issue.options):
                price = [] if option.cost is None else [money(option.cost, agenda.currency)]
                details = ", ".join([*price, *option.tags])
                points = (
                    figure(each.scores.get(issue.name, {}).get(option.name, 0)) if each.scores else ""
                    for each in scoring.values()
                )
                name = f"{option.name} ({details})" if details else option.name
                rows.append(["" if place else issue.name, name, *points])
        needs = ("" if each.threshold is None else figure(each.threshold) for each in scoring.values())
        footer = ["Needs", "", *needs] if scoring else None
        return Table(["Issue", "Option", *scoring], rows, footer, text_columns=2)

    def _caveat(self, vote: CouncilEntry) -> str:
        if not (vote.accept and vote.seat in self._parties):
            return ""
        plan = next(entry.plan or {} for entry in self._history if entry.seat == MEDIATOR_SEAT)
        is_satisfied = Interests(self._setup.agenda, self._parties[vote.seat]).is_satisfied(plan)
        return "" if is_satisfied else ", which doesn't count: the plan doesn't satisfy it"

    def _speaker(self, seat: str) -> str:
        return "The mediator" if seat == MEDIATOR_SEAT else self._setup.members[seat].name

    def _sentence(self, entry: CouncilEntry) -> str:
        if entry.plan is not None:
            deed = self._proposal(entry, entry.plan)
        elif entry.critiques is not None:
            deed = "; ".join(self._stances(entry.critiques)) or "makes no critique"
        else:
            deed = "votes yes" if entry.accept else "votes no"
        return f"{self._speaker(entry.seat)} {deed}"

    def _proposal(self, entry: CouncilEntry, plan: Plan) -> str:
        earlier = self._history[: self._history.index(entry)]
        before = next((old.plan for old in reversed(earlier) if old.seat == entry.seat and old.plan), None)
        if before is None:
            return f"proposes {spelled(plan)}"
        changes = {issue: option for issue, option in plan.items() if before[issue] != option}
        return f"moves to {spelled(changes)}" if changes else "keeps its plan"

    def _stances(self, critiques: dict[str, Critique]) -> Iterator[str]:
        for stance, verb in _STANCES.items():
            targets = [
                self._speaker(seat) + (f" (wants {listed(each.changes.values())})" if each.changes else "")
                for seat, each in critiques.items()
                if each.stance == stance
            ]
            if targets:
                yield f"{verb} {listed(targets)}"
