from types import SimpleNamespace

from parley_arena.mediation.trace import Trace
from parley_protocol.council import CouncilRules
from parley_protocol.records import TurnRecord
from tests.council.samples import council, person, play


def test_a_phase_lasts_as_long_as_its_slowest_move_and_a_lost_turn_is_marked():
    history = play(CouncilRules(rounds=1), council(person("Rahul"), person("Priya"))).history
    phase = [TurnRecord("P2", 200, note="quick"), TurnRecord("P1", 1500, note="slow")]
    turns = [*phase * 3, TurnRecord("M", 700, "timeout"), *phase]
    record = SimpleNamespace(id="m.0", dealt_at=0, turns=turns)

    trace = Trace(record, list(history), {"P1": "Rahul", "P2": "Priya"})

    assert (trace.round_seconds, trace.total_seconds) == ([4.5], 6.7)
    critique, synthesis = trace.messages[2], trace.messages[6]
    assert (critique.sender, critique.reasoning_trace) == ("Priya", "quick")
    assert critique.headers.timestamp == "1970-01-01T00:00:01.700+00:00"
    assert list(critique.content["critiques"]) == ["Rahul"]
    assert (synthesis.sender, synthesis.fault) == ("mediator", "timeout")
    assert "the referee played its default" in synthesis.reasoning_trace
