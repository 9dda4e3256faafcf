"""The report: what its page is given to draw. Whatever is private is left out here."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from statistics import fmean
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from parley_arena.entrants.models import BASELINE
from parley_arena.results import tables
from parley_arena.results.bundle import standalone_page
from parley_arena.results.caveats import caveats, models_played
from parley_arena.results.match import Match, without_notes
from parley_arena.results.record import Results, grouped
from parley_arena.results.statistics import stage_of
from parley_arena.runs.settings import as_toml
from parley_bots.llm.settings import PROVIDERS
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import HeadToHead, Standing
from parley_server.referee.standings.scoreboard import MAIN

T = TypeVar("T")

DETAILED_ENTRANTS = 32
TRANSCRIPTS, TRANSCRIPT_BYTES = 200, 10_000_000
PLOTTED_DEALS = 40
_FRONTIER_POINTS = 24
_BEHAVIOURS = ({**tables.SCORE, **tables.CONDUCT}, tables.DEALS)
_SETTINGS = ("game", "matches_per_pair", "move_seconds", "bank_seconds", "blind")
_PAIRING = ("format", "challengers", "finalists", "min_matches", "house")
_MODEL = ("provider", "model", "thinking", "temperature", "top_p", "seed", "max_tokens")


def report_of(games: Mapping[str, Results], notes: bool | None = None) -> bytes:
    """One page, with a part for each game. Unless `notes` says, only a local run's has notes and prompts."""
    parts = [
        _part(name, results, bool(results.header.run) if notes is None else notes)
        for name, results in games.items()
    ]
    return standalone_page({"parts": parts}, [results.game for results in games.values()]).encode()


def main_figure(results: Results) -> str:
    """For a notebook."""
    height = 130 + 42 * min(len(results.standings), 15)
    return _frame(standalone_page({"standings": _standings(results)}, []), "Standings", height)


def match_figure(match: Match) -> str:
    """For a notebook."""
    page = standalone_page({"transcript": _transcript(match, notes=True)}, [match.results.game])
    return _frame(page, "The match", 720)


def _frame(page: str, title: str, height: int) -> str:
    """A frame keeps the page's styles and scripts apart from the notebook's."""
    return (
        f'<iframe title="{title}" sandbox="allow-scripts allow-downloads" '
        f'style="width:100%;height:{height}px;border:0" srcdoc="{escape(page)}"></iframe>'
    )


def _part(name: str, results: Results, notes: bool) -> dict[str, Any]:
    if results.info.scores_hidden:
        raise Refusal("conflict", f"{results.info.id} hides its scores until it is over; report on it then")
    leaders = [row for row in results.standings[:DETAILED_ENTRANTS] if row.name not in results.let_down]
    names = {row.name for row in leaders}
    breakdowns = {"": [row for each in results.ranking for row in results.rows_of(each)]}
    for by in ["seat", "opponent", "scenario"][: 2 + results.sampling.is_set]:
        breakdowns[by] = [row for each in leaders for row in results.rows_of(each, by)]
    strategies = {each: model.strategy for each, model in results.models.items() if notes and model.strategy}
    pairs = [each for each in results.comparisons() if {each["a"], each["b"]} <= names]
    return {
        "name": name,
        "title": results.info.title or (name if results.header.run else results.info.id),
        "standings": _standings(results),
        "played": results.info.played,
        "against": tables.against(results),
        "warnings": list(_warnings(results)),
        "notes": [*models_played(results), *caveats(results), *_cuts(results)],
        "differences": tables.differences(pairs, results.sampling.is_set),
        "grid": _grid(results),
        "behaviours": {
            by or "entrant": [tables.figures(each, columns, by) for columns in _BEHAVIOURS]
            for by, each in breakdowns.items()
        },
        "entrants": [_plotted(results, row) for row in leaders],
        "usage": tables.usage(results.standings),
        "settings": "\n".join(_settings(results)),
        "prompts": {each: strategy for each, strategy in strategies.items() if each not in results.handed_in},
        "transcripts": list(_transcripts(results, notes)),
    }


def _standings(results: Results) -> dict[str, Any]:
    """As much of a tournament as the pages' standings read. With no id, its names lead nowhere."""
    return {"id": "", "status": "finished", "connected": [], "standings": results.ranking}


def _warnings(results: Results) -> Iterator[str]:
    # The record's own sentence quotes a turn's note, which may be private.
    if results.let_down:
        yield f"This is not a result: the models of {', '.join(results.let_down)} lost them most turns."
    elif results.not_a_result:
        yield "This is not a result: a bug in the game voided some matches."
    if results.info.status != "finished":
        yield "Play had not finished."
    if results.matches and not results.game:
        yield f"The game {results.matches[0].line.game} was not installed, so only scores could be measured."


def _cuts(results: Results) -> Iterator[str]:
    if len(results.standings) > DETAILED_ENTRANTS:
        yield f"Differences, breakdowns and plots cover the first {DETAILED_ENTRANTS} entrants."
    if results.header.finalists:
        yield "Head to head is of the main stage. A finalist's other figures are of the final."


def _grid(results: Results) -> HeadToHead:
    """A comparison's opponents have their rows too."""
    entered = [name for name in results.info.entrants if name not in results.info.disqualified]
    names = list(dict.fromkeys([*(row.name for row in results.standings), *entered]))
    met = [grouped(results.counted_sides(name, MAIN), lambda side: side.opponent) for name in names]
    scores = [[[side.score or 0 for side in sides.get(name, ())] for name in names] for sides in met]
    means = [[fmean(cell) if cell else None for cell in row] for row in scores]
    return HeadToHead(names, means, matches=[list(map(len, row)) for row in scores])


def _plotted(results: Results, row: Standing) -> dict[str, Any]:
    """Its offers and deals. Every point is its gain over its reserve, and then its opponent's."""
    sides = results.counted_sides(row.name, stage_of(row))
    deals = [side for side in sides if side.match.behaviour.gains]
    points, frontiers = [], set()
    for match, seat, *_, opponent in _spread_over(deals, PLOTTED_DEALS):
        if (possible := match.possible()) and (reserve := possible.stakes.reserve):
            (other,), gains = match.line.seats.keys() - {seat}, match.behaviour.gains
            points.append((gains[seat], gains[other], match.behaviour.joint.pareto_distance == 0, opponent))
            edge = sorted(
                (round(each[seat] - reserve[seat], 4), round(each[other] - reserve[other], 4))
                for each in possible.stakes.frontier
            )
            frontiers.add(tuple(_spread_over(edge, _FRONTIER_POINTS)))
    figures = {"name": row.name, "offers": results.offers_of(row), "matches": len(sides), "deals": len(deals)}
    return figures | {"points": points, "frontiers": sorted(frontiers)}


def _spread_over(items: Sequence[T], most: int) -> Sequence[T]:
    """Evenly, with the first and the last."""
    if len(items) <= most:
        return items
    return [items[at * (len(items) - 1) // (most - 1)] for at in range(most)]


def _transcripts(results: Results, notes: bool) -> Iterator[msgspec.Raw]:
    sample, room = _spread_over(results.matches, TRANSCRIPTS), TRANSCRIPT_BYTES
    # Long matches thin the sample throughout, and not from its end.
    allowance = share = room // max(len(sample), 1)
    for match in sample:
        if allowance > 0 and len(transcript := _transcript(match, notes)) <= room:
            allowance, room = allowance - len(transcript), room - len(transcript)
            yield transcript
        allowance += share


def _transcript(match: Match, notes: bool) -> msgspec.Raw:
    record, handed_in = match.record, match.results.handed_in
    private = {side.seat for side in match.sides() if side.name in handed_in or not notes}
    turns = [replace(turn, completion=None) for turn in without_notes(record.turns, private)]
    can_analyse = match.results.game and record.scenario is not None and record.ending != "void"
    shown = replace(record, tournament="", turns=turns)
    return msgspec.Raw(
        msgspec.json.encode({"match": shown, "analysis": match.analysis() if can_analyse else None})
    )


def _settings(results: Results) -> Iterator[str]:
    """A study's TOML file."""
    header, settings, is_comparison = results.header, asdict(results.info.settings), results.is_comparison
    command = f"parley {'compare' if is_comparison else 'run'} --config study.toml"
    if is_comparison and len(results.standings) == 1:
        command = f"parley test {as_toml(results.standings[0].name)} --config study.toml"
    if any(model.as_harness for model in results.models.values()):
        command += " --harness"
    yield f"# Played with Parley {header.parley or 'of an unknown version'}."
    again = f"Save this as study.toml, and run: {command}"
    yield f"# {again if header.run else 'The entrants ran their own bots.'}"
    if count := results.sampling.fixed_scenarios:
        yield f"# Add --scenario, with the file or folder that it used. Scenarios in that: {count:,}."
    for provider in sorted({model.provider for model in results.models.values()} & {"openai", "ollama"}):
        yield f"# Addresses are not kept: set {PROVIDERS[provider].url_name}, or give base_url below."
    chosen = {name: settings[name] for name in _SETTINGS + _PAIRING * (not is_comparison) if settings[name]}
    if is_comparison:
        chosen["against"] = [name for name in results.info.entrants if name not in settings["challengers"]]
    yield from _assignments(chosen | {"seed": results.seed})
    yield "\n[rules]"
    yield from (f"{name} = {as_toml(rule)}" for name, rule in settings["rules"].items())
    for name, origin in results.origins.items():
        yield f"\n[entrants.{as_toml(name)}]"
        yield from _assignments({"spec": origin.spec or (BASELINE if name == BASELINE else None)})
        if model := origin.model:
            price = model.price and "/".join(map(str, model.price))
            yield from _assignments({each: getattr(model, each) for each in _MODEL} | {"price": price})
        if origin.sha256:
            yield f"# SHA-256 {origin.sha256}"


def _assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {as_toml(value)}" for name, value in values.items() if value is not None]
