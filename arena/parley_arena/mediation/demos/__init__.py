"""Requests to try. Their people, places and prices are made up."""

from importlib.resources import files

import msgspec
from msgspec import Struct

from parley_protocol.mediation import MediationRequest

TITLES = {
    "weekend-trip": "A weekend trip",
    "flatmate": "Choosing a flatmate",
    "family-vacation": "A family vacation",
}


class Demo(Struct):
    name: str
    title: str
    request: MediationRequest


def demo_file(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.json").read_bytes()


def demos() -> list[Demo]:
    return [
        Demo(name, title, msgspec.json.decode(demo_file(name), type=MediationRequest))
        for name, title in TITLES.items()
    ]
