"""A mediation's round times when each model call takes 1.5 s: python -m benchmarks.council_gemini

Gemini is the tests' stand-in, on loopback. The first mediation includes starting the house bots.
"""

import tempfile
import time
from pathlib import Path

import httpx2

from tests.support.councillor import REQUEST, councillor
from tests.support.gemini import Asked, StandIn
from tests.support.processes import Processes

CALL_SECONDS = 1.5


def slowly(asked: Asked) -> object:
    time.sleep(CALL_SECONDS)
    return councillor(asked)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, StandIn() as gemini, Processes(Path(folder)) as processes:
        gemini.answer = slowly
        only_the_stand_in = {"GOOGLE_API_KEY": None, "PARLEY_PROVIDER": None, "NO_PROXY": "127.0.0.1"}
        server = processes.serve(env=gemini.env | only_the_stand_in | {"PARLEY_HOME": folder})
        for copies in (1, 1, 4):
            people = [
                person | {"name": f"{person['name']} {letter}"}
                for letter in "ABCD"[:copies]
                for person in REQUEST["stakeholders"]
            ]
            body = REQUEST | {"stakeholders": people}
            reply = httpx2.post(f"{server.url}/api/negotiate", json=body, timeout=120, trust_env=False).json()
            rounds = ", ".join(f"{seconds:.2f} s" for seconds in reply["metrics"]["round_seconds"])
            print(f"{len(people)} parties: rounds of {rounds}; warnings: {reply['warnings']}")


if __name__ == "__main__":
    main()
