"""What a reader must know beside the figures, and whether a run measured its entrants at all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from parley_protocol.records import MatchRecord
from parley_server.export.lines import MatchLine

if TYPE_CHECKING:
    from parley_arena.results.record import Results


def let_down(records: Iterable[MatchRecord]) -> dict[str, str]:
    """A sentence for each player that lost most of its turns, or of its matches, to its model."""
    turns: Counter[str] = Counter()
    matches: Counter[str] = Counter()
    forfeits: Counter[str] = Counter()
    causes: dict[str, Counter[str]] = {}
    for record in records:
        matches.update(set(record.seats.values()))
        turns.update(record.seats[turn.seat] for turn in record.turns)
        lost = [turn for turn in record.turns if turn.fault == "provider"]
        forfeits.update({record.seats[turn.seat] for turn in lost if turn.seat in record.forfeited})
        for turn in lost:
            causes.setdefault(record.seats[turn.seat], Counter())[turn.note or turn.detail or "unknown"] += 1
    return {
        name: (
            f"{name} lost {cause.total():,} of its {turns[name]:,} turns to its model, and so forfeited "
            f"{forfeits[name]:,} of {matches[name]:,} matches. Most often, {cause.most_common()[0][0]}"
        )
        for name, cause in causes.items()
        if 2 * cause.total() > turns[name] or 2 * forfeits[name] > matches[name]
    }


def not_a_result(failures: Mapping[str, str], lines: Sequence[MatchLine]) -> str | None:
    """`failures` are from `let_down`. The lines are searched for matches that a bug in the game voided."""
    causes = list(failures.values())
    if reasons := [
        line.reason for line in lines if line.interruption and line.interruption.cause == "game failed"
    ]:
        causes.append(f"{len(reasons):,} of {len(lines):,} matches count for nobody, since {reasons[0]}")
    return f"This is not a result. {'. '.join(causes)}." if causes else None


def caveats(results: "Results") -> Iterator[str]:
    """Sentences for the terminal and the report. None quotes what an entrant wrote."""
    yield from results.info.ranking_notes
    if any(row.correction for row in results.standings):
        yield "Behaviours, such as the advantage, are not corrected: they go with the plain mean."
    if disqualified := results.info.disqualified:
        yield f"Disqualified: {', '.join(disqualified)}. Their matches count for nobody."
    if results.stopped:
        yield "The run was stopped before its last game."
    if (count := results.sampling.fixed_scenarios) == 1:
        yield "Every game had the same scenario, so the intervals say nothing of other scenarios."
    elif count:
        yield (
            f"The games were dealt from {count:,} fixed scenarios. Each is one sample, however often it was "
            "played, so it takes more scenarios to tell entrants apart."
        )
    if spoiled := sum(match.is_spoiled for match in results.scored):
        yield f"The provider spoiled {spoiled:,} of the games. Differences leave those out."
        for name, scores in results.counted.items():
            rest = [score for match, score in scores if not match.is_spoiled]
            if 0 < len(rest) < len(scores) and name not in results.let_down:
                yield f"Without those, the mean of {name} is {fmean(rest):.3f}."


def models_played(results: "Results") -> Iterator[str]:
    """Each model with the versions that answered, since a name such as `-latest` is no citation."""
    names = defaultdict(list)
    for name, model in results.models.items():
        if model.model:
            usages = (turn.usage for turn in results.turns_of(name) if turn.usage)
            versions = {usage.model_version for usage in usages} - {"", model.model}
            answered = f", answering as {' and '.join(sorted(versions))}" if versions else ""
            names[f"{model.model} ({model.provider}{answered})"].append(name)
    return (f"The model of {', '.join(played)} was {model}." for model, played in names.items())


def lost_turns(results: "Results") -> Iterator[str]:
    lines = [match.line for match in results.matches]
    turns = [(line.seats[turn.seat], turn) for line in lines for turn in line.turns]
    for (name, fault), lost in Counter((name, turn.fault) for name, turn in turns if turn.fault).items():
        yield f"Turns that {name} lost ({fault}): {lost:,}."
    if any(model.as_harness for model in results.models.values()):
        unusable = (name for name, turn in turns if turn.usage and turn.usage.unusable and not turn.fault)
        for name, answers in Counter(unusable).items():
            yield f"Answers of {name} that were unusable, and were played as a reject: {answers:,}."
    for row in results.standings:
        if unscored := sum(side.score is None for side in results.sides[row.name]):
            yield f"Games of {row.name} that another forfeited, or that were void: {unscored:,}."
