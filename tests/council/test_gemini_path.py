"""POST /api/negotiate on a real `parley serve`, through the real SDK, against the stand-in."""

import threading
from collections import Counter

import httpx2
import pytest

from tests.support.councillor import REQUEST, councillor, kind_of
from tests.support.gemini import KEY, failure
from tests.support.live import PATIENCE


def post(server, path, body):
    response = httpx2.post(f"{server.url}/api/{path}", json=body, timeout=2 * PATIENCE, trust_env=False)
    assert response.status_code == 200, response.text
    assert KEY not in response.text
    return response.json()


@pytest.mark.slow
def test_gemini_reads_suggests_argues_and_explains_with_each_phase_in_flight_at_once(gemini, processes):
    # No call about a person is answered until all three have arrived, so calls made in turn would break it.
    everyone = threading.Barrier(3, timeout=PATIENCE)

    def together(asked):
        if kind_of(asked) not in ("options", "synthesis"):
            everyone.wait()
        return councillor(asked)

    gemini.answer = together

    reply = post(processes.serve(), "negotiate", REQUEST)

    assert not everyone.broken
    calls = {"reading": 3, "options": 1, "proposal": 3, "critique": 3, "revision": 6, "synthesis": 1}
    assert Counter(map(kind_of, gemini.requests)) == calls
    assert [agent["extractor"] for agent in reply["agents"]] == ["gemini"] * 3
    assert (reply["is_valid"], reply["options_source"]) == (True, "estimated")
    assert reply["final_plan"]["choices"] == {"stay": "guesthouse", "travel": "bus"}
    assert "estimated" in reply["final_plan"]["summary"]
    assert reply["final_plan"]["explanation"].endswith("Priya gave up the pool.")
    (warning,) = reply["warnings"]
    assert "estimates" in warning
    spoken = [each for each in reply["messages"] if each["reasoning_trace"] == "Mulled over."]
    assert len(spoken) == 12
    for message in spoken:
        assert message["content"]["message"] == f"So says {message['from']} the traveller."
    for message in reply["messages"]:
        if message not in spoken and message["type"] in ("proposal", "critique", "revision"):
            assert message["content"]["message"].startswith("[By rule] ")


@pytest.mark.slow
def test_when_the_provider_fails_people_still_get_a_plan_and_are_told(gemini, processes):
    gemini.answer = lambda _: failure(429, "quota_exceeded")
    server = processes.serve()
    people = [{"name": "Rahul", "constraints": "max ₹5000"}, {"name": "Priya", "constraints": "no camping"}]

    reply = post(server, "negotiate", {"context": "a weekend trip", "stakeholders": people})

    assert (reply["is_valid"], reply["options_source"]) == (True, "brief")
    assert reply["final_plan"]["choices"] == {"budget": "up to ₹5,000", "camping": "exclude"}
    assert [agent["extractor"] for agent in reply["agents"]] == ["rules"] * 2
    for stage in ("rules read the text", "to suggest options", "on some turns"):
        assert any(stage in warning for warning in reply["warnings"])
    asked_of_the_model = [each for each in reply["messages"] if each["type"] in ("revision", "synthesis")]
    assert len(asked_of_the_model) == 5
    for message in asked_of_the_model:
        assert message["content"]["message"].startswith("[By rule: the model gave no usable answer.]")
        assert message["reasoning_trace"].startswith("The model failed")

    gemini.answer = councillor
    recovered = post(server, "constraints", {"text": "tambu nahin"})
    assert (recovered["extractor"], recovered["reject"]) == ("gemini", ["camping"])
