"""Tournament scenarios: a town plans its festival. Each is drawn round a plan that satisfies everyone."""

from random import Random

from parley_protocol.council import Agenda, CouncilRules, CouncilScenario, Issue, Option, Party, Plan

_ISSUES = {
    "site": ("market square", "riverside", "castle park", "old docks", "showground"),
    "month": ("May", "June", "July", "August", "September"),
    "headliner": ("folk band", "orchestra", "rock band", "circus", "comedian"),
    "closing time": ("6 pm", "8 pm", "10 pm", "midnight", "2 am"),
    "funding": ("tickets", "sponsors", "town grant", "stall fees", "donations"),
    "transport": ("shuttle bus", "extra trains", "car park", "bike hire", "river ferry"),
}
_NAMES = (
    *("Residents", "Traders", "Musicians", "Police", "Students", "Hoteliers"),
    *("Farmers", "Schools", "Treasury", "Volunteers", "Clinic", "Historians"),
)
_POINTS = 100
_COMPROMISES_TRIED = 30
_MOST_SLACK = 10

Scores = dict[str, dict[str, float]]


def draw_scenario(rules: CouncilRules, rng: Random) -> CouncilScenario:
    if rules.parties < 2:
        raise ValueError("it takes two parties to draw a council")
    if max(rules.quorum or 0, rules.vetoes) > rules.parties:
        raise ValueError(f"neither the quorum nor the vetoes may exceed the {rules.parties} parties")
    issues = tuple(
        Issue(name, tuple(map(Option, options[: rules.options])))
        for name, options in list(_ISSUES.items())[: rules.issues]
    )
    agenda = Agenda(context="The town plans its festival.", issues=issues)
    everyone = [draw_scores(agenda, rng) for _ in range(rules.parties)]
    compromise = max(
        (draw_plan(agenda, rng) for _ in range(_COMPROMISES_TRIED)),
        key=lambda plan: min(_score(scores, plan) for scores in everyone),
    )
    parties = tuple(
        Party(
            name=_NAMES[place],
            scores=scores,
            threshold=max(0.0, _score(scores, compromise) - rng.randint(0, _MOST_SLACK)),
            veto=place < rules.vetoes,
        )
        for place, scores in enumerate(everyone)
    )
    return CouncilScenario(agenda=agenda, parties=parties, quorum=rules.quorum or rules.parties)


def draw_plan(agenda: Agenda, rng: Random) -> Plan:
    return {issue.name: rng.choice(issue.options).name for issue in agenda.issues}


def draw_scores(agenda: Agenda, rng: Random) -> Scores:
    """The points are cut at random among the issues. In each, one option gets them all and one none."""
    cuts = [0, *sorted(rng.sample(range(1, _POINTS), len(agenda.issues[1:]))), _POINTS]
    scores = {}
    for issue, low, high in zip(agenda.issues, cuts, cuts[1:], strict=False):
        points = [high - low, 0, *(rng.randint(0, high - low) for _ in issue.options[2:])]
        names = rng.sample([option.name for option in issue.options], len(issue.options))
        drawn = dict(zip(names, points, strict=False))
        scores[issue.name] = {option.name: float(drawn[option.name]) for option in issue.options}
    return scores


def _score(scores: Scores, plan: Plan) -> float:
    return sum(scores[issue][option] for issue, option in plan.items())
