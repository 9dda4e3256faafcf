import subprocess
import sys
from random import Random

import msgspec
import pytest

import parley_arena as arena
from parley_arena.entrants.negmas import adapted
from parley_games.bargain import BARGAIN, GAME
from parley_protocol.bargain import propose, reject
from parley_sdk import BargainView, Refusal, Result

slow = pytest.mark.slow

AGENT = """
from negmas import ResponseType, SAONegotiator

class Stubborn(SAONegotiator):
    def propose(self, state, dest=None):
        return self.ufun.best()

    def respond(self, state, source=None):
        return ResponseType.REJECT_OFFER
"""


@pytest.fixture
def negmas():
    return pytest.importorskip("negmas")


def moves_of(match):
    return [(entry["action"], entry.get("deal") or entry.get("keep")) for entry in match.to_dict()["history"]]


def faults_of(match):
    return [turn["fault"] for turn in match.to_dict()["turns"] if turn.get("fault")]


def test_negmas_is_not_imported_until_an_agent_is_named():
    script = "import sys, parley_arena as a; a.play('linear', 'random'); print('negmas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


@slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "pair",
    [
        ("AspirationNegotiator", "AspirationNegotiator"),
        ("BoulwareTBNegotiator", "ConcederTBNegotiator"),
        ("LinearTBNegotiator", "ToughNegotiator"),
    ],
)
def test_deterministic_agents_make_the_same_offers_as_in_negmas(negmas, tmp_path, pair, seed):
    scenario = GAME.deal(BARGAIN.configure({"max_issues": 3}), Random(seed))
    space = negmas.make_os(
        [negmas.make_issue(list(options), name) for name, options in scenario.issues.items()]
    )
    native = negmas.SAOMechanism(outcome_space=space, n_steps=20)
    for seat, name in zip("AB", pair, strict=True):
        utility = negmas.LinearAdditiveUtilityFunction(
            list(scenario.points[seat].values()), outcome_space=space, reserved_value=scenario.reserve[seat]
        )
        native.add(getattr(negmas.sao, name)(), preferences=utility)
    native.run()

    (file := tmp_path / "scenario.json").write_bytes(msgspec.json.encode(scenario))
    match = arena.play(
        *(f"negmas.sao:{name}" for name in pair), game="bargain", rules={"rounds": 20}, scenario=file
    )
    offers = [tuple(deal.values()) for _, deal in moves_of(match) if deal]
    assert offers == native.offers
    deal = match.analysis()["deal"]
    assert (deal and tuple(deal["deal"].values())) == native.agreement


@slow
@pytest.mark.parametrize("game", ["challenge", "items", "overtime", "job-offer"])
def test_an_agent_plays_either_seat_of_either_game_without_a_fault(negmas, game):
    agent = "negmas.sao:AspirationNegotiator@aspiration_type=linear"
    matches = [
        arena.play(*lineup, game=game, seed=1) for lineup in ((agent, "conceder"), ("conceder", agent))
    ]
    assert [(match.to_dict()["ending"], faults_of(match)) for match in matches] == [("deal", [])] * 2


@slow
def test_a_file_that_holds_a_negotiator_is_a_bot(negmas, tmp_path):
    (file := tmp_path / "mine.py").write_text(AGENT)
    match = arena.play(str(file), "hardliner", game="job-offer", rules={"rounds": 2})
    assert [deal["Salary"] for _, deal in moves_of(match)[::2]] == ["58,000"] * 2


@slow
@pytest.mark.parametrize("seat", [0, 1])
def test_an_agent_sees_its_own_utility_and_plays_on_after_a_crash(negmas, seat):
    seen = []

    class Fragile(negmas.SAONegotiator):
        def propose(self, state, dest=None):
            if state.step == 2:
                raise RuntimeError("in this round only")
            best = self.ufun.best()
            seen.append((state.step, round(self.ufun(best), 9), self.ufun.reserved_value, self.opponent_ufun))
            return best

        def respond(self, state, source=None):
            return negmas.ResponseType.ACCEPT_OFFER if state.step == 4 else negmas.ResponseType.REJECT_OFFER

    def fitful(view: BargainView):
        return reject() if view.round == 2 else propose(view.wanted)

    lineup = (Fragile, fitful) if seat == 0 else (fitful, Fragile)
    match = arena.play(*lineup, game="job-offer", raise_errors=False)
    reserve = match.record.scenario.reserve["AB"[seat]] / 100
    assert seen == [(step, 1, reserve, None) for step in (0, 1, 3)]
    assert (faults_of(match), match.to_dict()["ending"]) == (["crash"], "deal")


@slow
@pytest.mark.parametrize(("game", "expected"), [("job-offer", ["walk_away"]), ("challenge", ["reject"] * 5)])
def test_an_agent_that_ends_the_negotiation_walks_away_where_it_can(negmas, game, expected):
    class Quitter(negmas.SAONegotiator):
        def propose(self, state, dest=None):
            return self.ufun.best()

        def respond(self, state, source=None):
            return negmas.ResponseType.END_NEGOTIATION

    assert [action for action, _ in moves_of(arena.play("hardliner", Quitter, game=game))[1::2]] == expected


@slow
def test_an_agents_utility_is_discounted_as_its_score_is(negmas):
    worths = []

    class Watcher(negmas.SAONegotiator):
        def propose(self, state, dest=None):
            outcome = next(iter(self.nmi.outcomes))
            worths.append(self.ufun.eval_on_state(outcome, self.nmi, state) / self.ufun.ufun(outcome))
            return outcome

    match = arena.play(
        Watcher, lambda view: reject(), game="bargain", rules={"rounds": 2, "min_discount": 0.2}, seed=1
    )
    assert worths == pytest.approx([1, match.to_dict()["scenario"]["discount"]["A"] ** 0.5])


def recorder(negmas, ends):
    class Recorder(negmas.SAONegotiator):
        """Offers another outcome in each round, and accepts nothing."""

        def propose(self, state, dest=None):
            return self.nmi.outcomes[-1 - state.step]

        def respond(self, state, source=None):
            return negmas.ResponseType.REJECT_OFFER

        def on_negotiation_end(self, state):
            ends.append((state.agreement, state.broken, state.timedout))

    return Recorder


@slow
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("last_move", ["accept", "walk_away", "reject"])
def test_an_agent_hears_once_how_the_other_seat_ended_the_match(negmas, seat, last_move):
    def other(view: BargainView):
        return {"action": last_move} if view.round == 3 else propose(view.wanted)

    ends = []
    lineup = (recorder(negmas, ends), other)[:: -1 if seat else 1]
    rules = {"rounds": 5, "max_issues": 3, "min_discount": 0.3}
    deal = arena.play(*lineup, game="bargain", rules=rules, seed=1, raise_errors=True).analysis()["deal"]
    agreement = tuple(deal["deal"].values()) if last_move == "accept" else None
    assert ends == [(agreement, last_move == "walk_away", last_move == "reject")]


@slow
def test_an_agent_whose_last_offer_came_too_late_hears_of_the_one_that_was_accepted(negmas):
    ends = []
    bot = adapted(recorder(negmas, ends))()
    first = bot.move(arena.view("haggle"))
    view = arena.view("haggle", after=[first, {"action": "reject"}])
    assert view.score(bot.move(view).keep) != view.score(first.keep)
    bot._parley_result(Result("local.0", "A", "deal", {"A": view.score(first.keep), "B": 0}))
    assert ends == [(tuple(first.keep.values()), False, False)]


@slow
def test_an_agent_in_its_own_process_hears_of_every_end_though_its_callback_fails(negmas, tmp_path):
    callback = """
    def on_negotiation_end(self, state):
        with open(__file__ + ".log", "a") as log:
            print(state.agreement is not None, file=log)
        raise ValueError("in the callback")
"""
    (file := tmp_path / "mine.py").write_text(AGENT + callback)
    command = [sys.executable, "-m", "parley_cli", "run", file, "conceder", "--game", "job-offer", "--json"]
    done = subprocess.run([*command, "--matches-per-pair", "4"], capture_output=True, text=True, check=True)
    deals = [str(match["ending"] == "deal") for match in msgspec.json.decode(done.stdout)["matches"]]
    assert sorted((tmp_path / "mine.py.log").read_text().split()) == sorted(deals)
    assert "on_negotiation_end failed in local.0: in the callback" in done.stderr


@slow
def test_a_mistyped_setting_is_refused_before_play(negmas):
    with pytest.raises(Refusal, match="can't be made with aspiraton_type"):
        arena.play("negmas.sao:AspirationNegotiator@aspiraton_type=linear", "micro", game="bargain")


@slow
@pytest.mark.parametrize("seat", ["A", "B"])
def test_a_type_error_in_an_agent_is_a_fault(seat):
    from negmas.sao import ResponseType, SAONegotiator

    class Mistaken(SAONegotiator):
        def propose(self, state, dest=None):
            return len(None)

        def respond(self, state, source=None):
            return ResponseType.REJECT_OFFER

    bots = (Mistaken, "hardliner") if seat == "A" else ("hardliner", Mistaken)
    record = arena.play(*bots, game="bargain", seed=1).record
    assert record.forfeited == [seat]
    assert {(turn.fault, turn.note) for turn in record.turns if turn.seat == seat} == {("crash", "TypeError")}


def observer(negmas, seen):
    class Observer(negmas.SAONegotiator):
        def note(self, event, state, *details):
            ours = lambda pairs: [(each == self.id, offer) for each, offer in pairs]  # noqa: E731
            proposer = state.current_proposer and state.current_proposer == self.id
            times = state.step, state.relative_time, state.running, state.n_acceptances
            offers = state.current_offer, proposer, ours(state.new_offers), ours(self.nmi.trace)
            seen.append((event, *times, *offers, len(self.nmi.history), *details))

        def propose(self, state, dest=None):
            self.note("propose", state)
            return self.nmi.outcomes[state.step]

        def respond(self, state, source=None):
            self.note("respond", state, self.nmi.negotiator_index(source))
            return negmas.ResponseType.REJECT_OFFER

        def on_negotiation_start(self, state):
            self.note("start", state)

        def on_round_start(self, state):
            self.note("round", state)

        def on_round_end(self, state):
            self.note("round end", state)

        def on_partner_proposal(self, state, partner_id, offer):
            self.note("proposal", state, offer)

        def on_partner_response(self, state, partner_id, outcome, response):
            self.note("response", state, outcome, response)

    return Observer


@slow
@pytest.mark.parametrize("seat", [0, 1])
def test_up_to_its_last_move_an_agent_observes_what_it_would_in_negmas(negmas, seat):
    def lineup(seen):
        return (observer(negmas, seen), observer(negmas, []))[:: -1 if seat else 1]

    in_parley, in_negmas = [], []
    match = arena.play(*lineup(in_parley), game="job-offer", rules={"rounds": 4}, raise_errors=True)
    issues = [
        negmas.make_issue(list(options), name) for name, options in match.record.scenario.issues.items()
    ]
    native = negmas.SAOMechanism(issues=issues, n_steps=4)
    for kind in lineup(in_negmas):
        native.add(kind())
    native.run()
    last_move = max(number for number, event in enumerate(in_negmas) if event[0] == "propose")
    assert last_move > 15 and in_parley[: last_move + 1] == in_negmas[: last_move + 1]


@slow
def test_an_agent_gets_the_other_seats_utility_only_under_open_points(negmas, capsys):
    seen = []

    class Curious(negmas.sao.SAOCallNegotiator):
        def __call__(self, state):
            theirs = self.opponent_ufun
            best = theirs.best()
            seen.append((best, round(theirs(best), 9), theirs.reserved_value))
            return negmas.SAOResponse(negmas.ResponseType.REJECT_OFFER, best)

    match = arena.play(Curious, "hardliner", game="job-offer", rules={"open_points": True}, raise_errors=True)
    points = match.record.scenario.points["B"]
    assert seen == [(tuple(max(options, key=options.get) for options in points.values()), 1, 0)]

    record = arena.play(Curious, "hardliner", game="job-offer").record
    assert {turn.note for turn in record.turns if turn.seat == "A"} == {"NeedsRuleOpenPoints"}
    assert "with the rule open_points" in capsys.readouterr().err
