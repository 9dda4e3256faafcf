"""Requests to try. Their people, places and prices are made up."""

from importlib.resources import files

TITLES = {
    "weekend-trip": "A weekend trip",
    "flatmate": "Choosing a flatmate",
    "family-vacation": "A family vacation",
}


def demo_file(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.json").read_bytes()
