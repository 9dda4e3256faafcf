"""The numbers that were chosen by play. `python -m tuning.bargain.sweep` compares others with them."""

from typing import NamedTuple


class Settings(NamedTuple):
    planned: float = 0.175
    """The part of a match with no discount that follows the opening."""
    opening_share: float = 0.88
    """The least that I ask for in the opening."""
    opponents: int = 384
    """How many to imagine."""
    opposed: float = 0.4
    """The prior chance that they rank an issue's options in the reverse of my order."""
    evidence: float = 0.35
    """Their nth new offer counts for n to the minus this, since each is much like the one before."""
    floor: float = 0.8
    """The commonest share below which an opponent never goes."""
    floor_spread: float = 0.22
    slack: float = 0.07
    """How far below its own offers an opponent may be willing to go, typically."""
    gives_in_as_a: float = 0.05
    gives_in_as_b: float = 0.12
    """The chance that on its last turn an opponent takes anything above its reserve."""
    hope: float = 0.5
    """How much of what I don't know about them I expect to learn in a whole match."""
    wavering: float = 0.03
    """The spread of a threshold from turn to turn."""
    goodwill: float = 0.003
    """What it is worth, as a share, to show them an offer that they like."""
    room: float = 0.25
    """In a haggle, how far past my own limit an opponent's usually lies, as a share."""
    room_spread: float = 0.25
    haggling_error: float = 0.02
    """How far its offers and its threshold may lie from its schedule."""
