"""The council's house bots, with no server between them.

python -m benchmarks.council debate FOLDER   how often the mediator finds a passing plan from the debate alone
python -m benchmarks.council million         the CPU time of a whole match over a million plans
"""

import time
from pathlib import Path
from random import Random
from statistics import fmean

import typer
from msgspec.structs import replace

from parley_bots.council import delegate, mediator
from parley_games.council.drawing import draw_scores
from parley_games.council.game import Council
from parley_games.council.survey import Survey
from parley_protocol import Outcome
from parley_protocol.constraints import Constraints
from parley_protocol.council import MEDIATOR_SEAT, Agenda, CouncilRules, CouncilScenario, Issue, Option, Party
from parley_sdk import Turn

app = typer.Typer(help=__doc__, add_completion=False)
GAME = Council()


def play(rules: CouncilRules, scenario: CouncilScenario) -> tuple[Outcome, float]:
    """The outcome, and the CPU seconds that the mediator took."""
    state, mediating = GAME.start(GAME.adopt(rules, scenario), scenario), 0.0
    while (outcome := GAME.outcome(state)) is None:
        moves = {}
        for seat in GAME.to_move(state):
            bot, started = mediator if seat == MEDIATOR_SEAT else delegate, time.process_time()
            moves[seat] = bot(GAME.view(state, seat), Turn("benchmark", 0, GAME.name, seat, 0))
            mediating += (time.process_time() - started) * (bot is mediator)
        state = GAME.step(state, moves)
    return outcome, mediating


def shuffled(scenario: CouncilScenario, rng: Random) -> CouncilScenario:
    """The bots are deterministic, so a run varies the seats, the options' order and each flexibility."""
    issues = [
        replace(issue, options=tuple(rng.sample(issue.options, len(issue.options))))
        for issue in scenario.agenda.issues
    ]
    parties = []
    for party in rng.sample(scenario.parties, len(scenario.parties)):
        flexibility = rng.choice(("rigid", "moderate", "flexible"))
        constraints = replace(party.constraints or Constraints(), flexibility=flexibility)
        parties.append(replace(party, constraints=constraints))
    return replace(scenario, agenda=replace(scenario.agenda, issues=tuple(issues)), parties=tuple(parties))


@app.command()
def debate(folder: Path, runs: int = 50, rounds: int = 4, seed: int = 0, unanimous: bool = False) -> None:
    """FOLDER holds mediation requests with structured constraints or scores."""
    rates = []
    for path in sorted(folder.glob("*.json")):
        try:
            scenario = GAME.read_scenario(path.read_bytes(), path.name)
        except ValueError as error:
            print(f"skipped {error}")
            continue
        scenario = replace(scenario, quorum=len(scenario.parties)) if unanimous else scenario
        survey, rng = Survey(scenario), Random(f"{seed} {path.name}")
        outcomes = [play(CouncilRules(rounds=rounds), shuffled(scenario, rng))[0] for _ in range(runs)]
        harmonies = [outcome.scores[MEDIATOR_SEAT] for outcome in outcomes if outcome.ending == "deal"]
        rates.append(len(harmonies) / runs)
        print(
            f"{path.stem:20} {len(harmonies)}/{runs} passed, with harmony {fmean(harmonies or [0]):.3f} of a "
            f"possible {(survey.harmony * survey.passing).max():.3f}; {survey.passing.mean():.1%} can pass"
        )
    print(f"Overall: {fmean(rates):.1%}" if rates else f"{folder} holds no request")


@app.command()
def million(parties: int = 12, seed: int = 0) -> None:
    """Six issues of ten options. Half the parties have scores, and half have constraints."""
    rng, tags = Random(seed), [f"feature {letter}" for letter in "bcdefghijklmnopqrstu"]
    issues = tuple(
        Issue(
            f"issue {i}",
            tuple(Option(f"option {n}", rng.randint(0, 999), tuple(rng.sample(tags, 3))) for n in range(10)),
        )
        for i in range(6)
    )
    agenda = Agenda(issues=issues)
    for label, budget in (("some plans pass", 4_000), ("no plan passes", 400)):
        everyone = tuple(
            Party(name=f"party {n}", scores=draw_scores(agenda, rng), threshold=30)
            if n % 2
            else Party(
                name=f"party {n}",
                constraints=Constraints(
                    budget_max=budget + n, must_have=(tags[n],), preferences=tuple(rng.sample(tags, 3))
                ),
            )
            for n in range(parties)
        )
        started = time.process_time()
        scenario = CouncilScenario(agenda=agenda, parties=everyone, quorum=parties)
        outcome, mediating = play(CouncilRules(disclosure="full"), scenario)
        total = time.process_time() - started
        print(f"{label}: {outcome.ending}; the mediator took {mediating:.2f} s of the match's {total:.2f} s")


if __name__ == "__main__":
    app()
