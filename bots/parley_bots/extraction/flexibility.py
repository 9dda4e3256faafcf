"""Reads how ready someone is to give way."""

from parley_bots.extraction.clauses import Clause
from parley_bots.extraction.tokens import NEGATIONS, Tag, tags
from parley_protocol.constraints import Flexibility

_LEVELS: dict[str, Flexibility] = {
    **dict.fromkeys(("low", "none", "zero", "no", "nil", "minimal"), "rigid"),
    **dict.fromkeys(("some", "mid", "average", "limited"), "moderate"),
    **dict.fromkeys(("high", "lots", "full", "yes"), "flexible"),
}


def read_flexibility(clause: Clause) -> Flexibility | None:
    temper = clause.head[0]
    if not clause.is_temper:  # "Flexibility: low"
        return _LEVELS.get(temper.text)
    around = clause.before + clause.after
    if not clause.is_clear or Tag.REMARK in tags(clause.before):
        return None
    is_negated = sum(token.tag in NEGATIONS for token in around) % 2 == 1
    is_hedged = any(token.tag is Tag.HEDGE or token.text == "some" for token in around)
    if temper.tag is Tag.MODERATE or (is_hedged and not is_negated):
        return "moderate"
    return "flexible" if (temper.tag is Tag.FLEXIBLE) != is_negated else "rigid"


def speaks_of_flexibility(clause: Clause) -> bool:
    return clause.is_temper or (
        clause.is_thing and any(token.text == "flexibility" for token in clause.subject)
    )
