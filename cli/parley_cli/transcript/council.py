"""A match of `council`: who wants what, each phase of the debate, and the vote."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.table import Table

from parley_cli.terminal import console, plain
from parley_cli.transcript.lines import by_name, ending, figure, inline, print_circumstances, retyped, say
from parley_games.council.interests import Interests
from parley_games.council.wording import listed, money, spelled
from parley_protocol.council import (
    MEDIATOR_SEAT,
    CouncilEntry,
    CouncilScenario,
    CouncilSetup,
    Critique,
    Option,
    Party,
    Plan,
)
from parley_protocol.records import MatchRecord, TurnRecord

_STANCES = {"support": "supports", "accept": "can live with", "object": "objects to"}
_HEADINGS = {
    "proposal": "Round {}: proposals",
    "critique": "Round {}: critiques",
    "revision": "Round {}: revisions",
    "synthesis": "The mediator's plan",
    "ratification": "The vote",
}


class Debate:
    """The public part of a record, in words."""

    def __init__(self, record: MatchRecord) -> None:
        self.setup: CouncilSetup = retyped(record.setup, CouncilSetup)
        self.history: list[CouncilEntry] = retyped(record.history, list[CouncilEntry])

    def speaker(self, seat: str) -> str:
        return "The mediator" if seat == MEDIATOR_SEAT else self.setup.members[seat].name

    def sentence(self, entry: CouncilEntry) -> str:
        if entry.plan is not None:
            deed = self._proposal(entry, entry.plan)
        elif entry.critiques is not None:
            deed = "; ".join(self._stances(entry.critiques)) or "makes no critique"
        else:
            deed = "votes yes" if entry.accept else "votes no"
        return f"{self.speaker(entry.seat)} {deed}"

    def _proposal(self, entry: CouncilEntry, plan: Plan) -> str:
        earlier = self.history[: self.history.index(entry)]
        before = next((old.plan for old in reversed(earlier) if old.seat == entry.seat and old.plan), None)
        if before is None:
            return f"proposes {spelled(plan)}"
        changes = {issue: option for issue, option in plan.items() if before[issue] != option}
        return f"moves to {spelled(changes)}" if changes else "keeps its plan"

    def _stances(self, critiques: dict[str, Critique]) -> Iterator[str]:
        for stance, verb in _STANCES.items():
            targets = [
                self.speaker(seat) + (f" (wants {listed(each.changes.values())})" if each.changes else "")
                for seat, each in critiques.items()
                if each.stance == stance
            ]
            if targets:
                yield f"{verb} {listed(targets)}"


class CouncilTranscript:
    def __init__(self, record: MatchRecord, notes: bool) -> None:
        self._record = record
        self._notes = notes
        self._debate = Debate(record)
        self._setup = self._debate.setup
        scenario = retyped(record.scenario, CouncilScenario | None)
        self._parties: dict[str, Party] = (
            dict(zip(self._setup.members, scenario.parties, strict=True)) if scenario else {}
        )

    def print(self, setup: bool) -> None:
        if setup:
            self._print_setup()
        # Turns are recorded as they arrive, and a sealed phase's entries in seat order.
        turns: defaultdict[str, deque[TurnRecord]] = defaultdict(deque)
        for turn in self._record.turns:
            turns[turn.seat].append(turn)
        for heading, entries in groupby(self._debate.history, lambda e: _HEADINGS[e.phase].format(e.round)):
            say(heading, indent=0, style="bold")
            for entry in entries:
                say(self._debate.sentence(entry) + self._caveat(entry))
                if entry.message:
                    say(f'"{entry.message}"', indent=4, style="italic")
                print_circumstances(self._record, turns[entry.seat].popleft(), self._notes)
        for unopened in turns.values():
            for turn in unopened:
                print_circumstances(self._record, turn, self._notes)
        console.print()
        say(ending(self._record), indent=0, style="bold")
        if self._record.scores:
            say(f"Scores: {by_name(self._record, self._record.scores)}")

    def _print_setup(self) -> None:
        members, needed = self._setup.members, self._setup.quorum
        vetoes = listed(member.name for member in members.values() if member.veto)
        quorum = (
            f"A plan needs {needed} of {len(members)} parties{f', including {vetoes}' if vetoes else ''}."
        )
        say(f"{self._setup.agenda.context} {quorum}".strip())
        say(", ".join(f"{seat} is {member.name}" for seat, member in members.items()))
        console.print(self._options_table())
        for party in self._parties.values():
            if party.constraints and (wishes := inline(retyped(party.constraints, dict))):
                say(f"{party.name}: {wishes}")

    def _options_table(self) -> Table:
        scores = {seat: party.scores for seat, party in self._parties.items() if party.scores}
        columns = [
            seat for seat, party in self._parties.items() if party.scores or party.threshold is not None
        ]
        table = Table("Issue", "Option", box=box.SIMPLE_HEAD, pad_edge=False)
        for seat in columns:
            table.add_column(seat, justify="right")
        for issue in self._setup.agenda.issues:
            for place, option in enumerate(issue.options):
                points = (
                    figure(scores[seat].get(issue.name, {}).get(option.name, 0)) if seat in scores else ""
                    for seat in columns
                )
                table.add_row("" if place else plain(issue.name), plain(self._described(option)), *points)
        if columns:
            needs = (self._parties[seat].threshold for seat in columns)
            table.add_row("Needs", "", *("" if need is None else figure(need) for need in needs), style="dim")
        return table

    def _described(self, option: Option) -> str:
        price = [] if option.cost is None else [money(option.cost, self._setup.agenda.currency)]
        details = ", ".join([*price, *option.tags])
        return f"{option.name} ({details})" if details else option.name

    def _caveat(self, vote: CouncilEntry) -> str:
        if not (vote.accept and vote.seat in self._parties):
            return ""
        plan = next(entry.plan for entry in self._debate.history if entry.seat == MEDIATOR_SEAT)
        assert plan
        is_satisfied = Interests(self._setup.agenda, self._parties[vote.seat]).is_satisfied(plan)
        return "" if is_satisfied else ", which doesn't count: the plan doesn't satisfy it"
