"""Version 1 had a matcher of its own, met a refusal that matched no tag, and valued money left over."""

import re

from msgspec.structs import replace

from parley_games.matching.migrations.terms1 import TermIndex
from parley_games.matching.words import alternatives
from parley_protocol.constraints import Constraints
from parley_protocol.council import Agenda
from parley_protocol.grid import OPTION, Cells, Doubt, HardNeed, Numbers, Row, Way


def row_in_version_1(agenda: Agenda, constraints: Constraints, in_version_2: Row) -> Row:
    """The plan is not called `agreed` on what only version 1 took to be met."""
    options = [option for issue in agenda.issues for option in issue.options]
    index = TermIndex(((option.name, *option.tags) for option in options), agenda.aliases)

    def ways(term: str) -> tuple[Way, ...]:
        return tuple(Way(*(tuple(sorted(each)) for each in index.find(side))) for side in alternatives(term))

    def having(term: str) -> Numbers:
        return tuple(number for way in ways(term) for number in way.any_of)

    def need(kind: str, term: str) -> HardNeed:
        denying = tuple(number for way in ways(term) for number in way.none_of)
        doubt = None
        if not (having(term) or denying or agenda.brief):
            if not any(option.tags for option in options):
                doubt = f"the options have no tags, so nothing is known of {term}"
            elif re.search(r"\d", term):
                doubt = f'no option says "{term}", and figures in tags are not compared'
        unknown = (Cells("unknown", doubt, tuple(range(len(options)))),) if doubt else ()
        comes_with = f"{term} comes with {OPTION}"
        if kind == "must_have":
            return HardNeed(
                kind="must_have",
                value=term,
                text=f"must have {term}",
                cells=unknown or (Cells("met", comes_with, having(term)),),
                ways=() if doubt else ways(term),
                reasons={"violated": f"the plan is without {term}"},
                remedy=f"do without {term}",
                is_unlisted=not having(term),
            )
        suspects = {n for side in alternatives(term) for n in index.hints(side) if not agenda.brief}
        suspicion = f"{term} may come with {OPTION}, which lists things of that kind"
        cells = (
            Cells("unknown", suspicion, tuple(sorted(suspects)), True),
            Cells("violated", comes_with, having(term)),
        )
        return HardNeed(
            kind="reject",
            value=term,
            text=f"rejects {term}",
            cells=unknown + cells,
            remedy=f"put up with {term}",
        )

    doubts = (
        Doubt(text=f"{each.text}, which later rules do not take as met", options=unmet)
        for each in in_version_2.needs
        if (unmet := tuple(n for cells in each.cells if cells.verdict != "met" for n in cells.options))
    )
    terms = (("must_have", constraints.must_have), ("reject", constraints.reject))
    return replace(
        in_version_2,
        needs=tuple(need(kind, term) for kind, given in terms for term in dict.fromkeys(given)),
        wishes={term: having(term) for term in constraints.preferences},
        doubts=(*in_version_2.doubts, *doubts),
        values_savings=True,
    )
