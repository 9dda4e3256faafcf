"""What each option says about a term, and in which of its labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from parley_games.matching.labels import Claim, read_label, read_term
from parley_games.matching.periods import as_phrase
from parley_games.matching.quantities import Quantity, quantities_of
from parley_games.matching.schedule import Answer, Schedule
from parley_games.matching.vocabulary import DATA, Relation, Topic, alternatives, key_of, vocabulary_with
from parley_protocol.council import Issue

Presence = Literal["has", "lacks", "maybe"]
Basis = Literal["name", "tag", "date", "inference", "hint"]
"""Its name, a tag or its date says so; or something related does; or that merely suggests it."""

_OPPOSITE: dict[Presence, Presence] = {"has": "lacks", "lacks": "has", "maybe": "maybe"}
_PRESENCE: dict[Answer, Presence] = {True: "has", False: "lacks", None: "maybe"}
_FOOD: set[Topic] = {"allergens", "diets"}
_read_term = lru_cache(maxsize=4096)(read_term)


class Finding(NamedTuple):
    presence: Presence
    basis: Basis
    label: str
    is_qualified: bool = False
    """The label goes on in words that may limit it, which is enough to warn on but not to rely on."""


Findings = dict[int, Finding]
"""By option number. An option that says nothing has none."""


class _Place(NamedTuple):
    option: int
    label: str
    is_name: bool
    claim: Claim
    at: int


class OptionIndex:
    """The options of these issues, numbered straight through."""

    def __init__(
        self, issues: Sequence[Issue], aliases: Mapping[str, Sequence[str]], folder: Path = DATA
    ) -> None:
        self.vocabulary = vocabulary_with(aliases, folder)
        self._issues = issues
        self.options = [option for issue in issues for option in issue.options]
        sizes = (len(issue.options) for issue in issues)
        self.spans = [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        """Each issue's option numbers."""
        self.numbers = {
            issue.name: {self.options[number].name: number for number in span}
            for issue, span in zip(issues, self.spans, strict=True)
        }
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        self._places: defaultdict[str, list[_Place]] = defaultdict(list)
        self.find = lru_cache(maxsize=1_000)(self._find)
        for number, option in enumerate(self.options):
            if not option.name.rpartition(" ")[2].islower():
                self._by_name[key_of(option.name).removeprefix("the ")].append(number)
            for place, label in enumerate((option.name, *option.tags)):
                for claim in read_label(label, self.vocabulary):
                    for at, thing in enumerate(claim.things):
                        self._places[thing].append(_Place(number, label, place == 0, claim, at))

    @cached_property
    def schedules(self) -> list[Schedule]:
        return [Schedule(issue.options) for issue in self._issues]

    @cached_property
    def quantities(self) -> list[list[Quantity]]:
        return [list(quantities_of(option)) for option in self.options]

    def having(self, term: str) -> set[int]:
        """The options that surely have it, or either side of it."""
        return {number for side in alternatives(term) for number in having(self.find(side))}

    def find_things(self, term: str) -> Findings:
        if named := self.named(term):
            return {number: Finding("has", "name", self.options[number].name) for number in named}
        first, *others = [self._find_claim(claim) for claim in self._claims(term)] or [{}]
        # To have it, an option must have each of its parts.
        partial = {number for each in others for number in having(first) - having(each)}
        return {number: finding for number, finding in first.items() if number not in partial}

    def things(self, term: str) -> set[str]:
        return {thing for claim in self._claims(term) for thing in claim.things}

    def family(self, term: str) -> set[str]:
        """The things that it names, with their kinds and what they are kinds of."""
        return set[str]().union(*map(self.vocabulary.family, self.things(term)))

    def denies(self, term: str) -> bool:
        """As "nut-free" and "no stairs" do."""
        return any(any(claim.denied) for claim in self._claims(term))

    def has_sequence(self, things: Sequence[str]) -> bool:
        return any(self._sequences(tuple(things)))

    def topic(self, term: str) -> Topic:
        """Of the first allergen, diet or means of access that the term names."""
        things = (thing for claim in self._claims(term) for thing in claim.things if not self.named(term))
        return next((each for each in map(self.vocabulary.topic, things) if each != "features"), "features")

    def spans_about(self, topic: Topic, found: Iterable[int]) -> list[range]:
        """The issues of these options and those that the topic always bears on; or else any but dates."""
        numbers = set(found)
        if topic != "features":
            words = [f" {key_of(word)} " for word in self.vocabulary.table("about", (topic,))["issues"]]
            for issue, span, schedule in zip(self._issues, self.spans, self.schedules, strict=True):
                if not schedule.has_days and any(word in f" {key_of(issue.name)} " for word in words):
                    numbers.update(span)
            for thing, places in self._places.items():
                if self.vocabulary.topic(thing) in (_FOOD if topic in _FOOD else {topic}):
                    numbers.update(place.option for place in places if not place.is_name)
        undated = (span for span, each in zip(self.spans, self.schedules, strict=True) if not each.has_days)
        return [span for span in self.spans if not numbers.isdisjoint(span)] or list(undated) or self.spans

    def named(self, term: str) -> list[int]:
        """A term that is all of a proper name, as "the Crab Shack" is, means that option and not crab."""
        key = key_of(term).removeprefix("the ")
        return self._by_name.get(key, []) if " " in key and key not in self.vocabulary else []

    def _find(self, term: str, wholly: bool = False) -> Findings:
        """With `wholly`, an option that lasts several days must fall within a period and not just meet it."""
        findings: Findings = {}
        phrase = as_phrase(term)
        for span, schedule in zip(self.spans, self.schedules, strict=True):
            if phrase and schedule.bears_on(phrase):
                for number, answer in zip(span, schedule.answers(phrase, wholly), strict=True):
                    findings[number] = Finding(_PRESENCE[answer], "date", self.options[number].name)
        return findings or self.find_things(term)

    def _claims(self, term: str) -> list[Claim]:
        return _read_term(term, self.vocabulary)

    def _find_claim(self, claim: Claim) -> Findings:
        harmless = self.vocabulary.phrases["harmless"]
        known = [thing for thing in claim.things if thing not in harmless] or list(claim.things[:1])
        if len(claim.things) == 1 or (len(known) == 1 and known[0] in self.vocabulary):  # "vegan options"
            findings = self._find_thing(known[0])
        else:
            findings = self._find_sequence(claim.things)
        if any(claim.denied):
            return {n: each._replace(presence=_OPPOSITE[each.presence]) for n, each in findings.items()}
        return findings

    def _find_sequence(self, things: tuple[str, ...]) -> Findings:
        # "Peanut sauce" may well be where there are peanuts.
        findings = {
            number: Finding("maybe", "hint", finding.label)
            for thing in things
            if self.vocabulary.topic(thing) != "features"
            for number, finding in self._find_thing(thing).items()
            if finding.presence != "lacks"
        }
        if things[0] == "near":  # what is tagged "metro" is near it; what is "5 km from the metro" may not be
            landmarks = self._sequences(things[1:])
            alone = (things[1:], (*things[1:], "nearby"))
            findings |= _settled(
                _stated(each, len(things) - 1) for each in landmarks if each.claim.things in alone
            )
        return findings | _settled(_stated(place, len(things)) for place in self._sequences(things))

    def _sequences(self, things: tuple[str, ...]) -> Iterator[_Place]:
        places = self._places.get(things[0], ())
        return (each for each in places if each.claim.things[each.at : each.at + len(things)] == things)

    def _find_thing(self, thing: str) -> Findings:
        """What an option states beats what follows from related things, which beats a hint."""
        vocabulary, topic = self.vocabulary, self.vocabulary.topic(thing)
        ancestors = vocabulary.with_ancestors(thing) - {thing}
        hints = list(self._follow("hints", vocabulary.family(thing), "maybe"))
        hints += self._follow("signs", ancestors, "maybe")
        if topic == "allergens":  # a kitchen with one nut or shellfish may use another
            siblings = {kind for each in vocabulary.parents(thing) for kind in vocabulary.with_kinds(each)}
            hints += self._saying(siblings, "has")
            hints += self._saying({"allergen"}, "lacks", "maybe")  # "no allergen information"
        findings = {number: Finding("maybe", "hint", each.label) for number, each in hints}
        for number, each in self._saying(ancestors, "has", "maybe"):
            findings[number] = Finding("maybe", "inference", each.label)
        signs = self._follow("signs", vocabulary.with_kinds(thing), "has")
        inferred = _settled([*signs, *self._follow("against", [thing], "lacks")])
        stated = self._find_stated(thing)
        if topic == "access":  # "accessible" beside "steps at the door" wants a call
            return findings | _settled([*stated.items(), *inferred.items()])
        # "Vegan options" beside "cheese" clears nothing of dairy, and neither does it beside a hint of it.
        findings |= {n: each for n, each in inferred.items() if each.presence != "lacks" or n not in findings}
        return findings | stated

    def _find_stated(self, thing: str) -> Findings:
        kinds, ancestors = self.vocabulary.with_kinds(thing), self.vocabulary.with_ancestors(thing)
        denials = list(self._saying(ancestors, "lacks"))
        # "Gluten-free wheat" and "no pets except cats": the narrower word of a label decides.
        own = _settled(self._saying({thing}, "has", "lacks", "maybe"))
        labels = {(number, each.label) for number, each in own.items()}
        others = [*self._saying(kinds - {thing}, "has", "maybe"), *denials]
        return _settled([*own.items(), *(each for each in others if (each[0], each[1].label) not in labels)])

    def _follow(
        self, relation: Relation, things: Iterable[str], presence: Presence
    ) -> Iterator[tuple[int, Finding]]:
        """The options that show something so related to any of these things."""
        for thing in sorted(things):
            for other, is_absent in self.vocabulary.related(relation, thing):
                shown = {} if is_absent else dict(self._saying(self.vocabulary.signs_of(other), "has"))
                for number, each in (shown | self._find_stated(other)).items():
                    if each.presence == ("lacks" if is_absent else "has"):
                        yield number, each._replace(presence=presence, basis="inference")
                    elif each.presence == "maybe" and presence != "lacks":
                        yield number, Finding("maybe", "inference", each.label)

    def _saying(self, things: Iterable[str], *presences: Presence) -> Iterator[tuple[int, Finding]]:
        stated = (_stated(place, 1) for thing in sorted(things) for place in self._places.get(thing, ()))
        return (each for each in stated if each[1].presence in presences)


def having(findings: Findings) -> set[int]:
    return {number for number, each in findings.items() if each.presence == "has"}


def _stated(place: _Place, length: int) -> tuple[int, Finding]:
    claim, end = place.claim, place.at + length
    is_denied = any(claim.denied[place.at : end])
    presence: Presence = "maybe" if claim.is_doubtful else "lacks" if is_denied else "has"
    is_qualified = claim.qualified[end - 1] and not place.is_name
    return place.option, Finding(presence, "name" if place.is_name else "tag", place.label, is_qualified)


def _settled(findings: Iterable[tuple[int, Finding]]) -> Findings:
    """One finding for each option. Labels that disagree make a "maybe"."""
    settled: Findings = {}
    for number, finding in findings:
        earlier = settled.setdefault(number, finding)
        if earlier.presence != finding.presence and finding.label not in earlier.label:
            settled[number] = Finding("maybe", "tag", f"{earlier.label}, {finding.label}")
        elif earlier.presence != finding.presence:
            settled[number] = earlier._replace(presence="maybe")
        elif earlier.is_qualified:
            settled[number] = finding
    return settled
