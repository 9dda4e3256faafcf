"""Sparring partners. A family is a way to write a bot; each match draws a member with its own numbers."""

from tuning.ring import Family
from tuning.sparring import held_out, training

TRAINING: dict[str, Family] = {
    "timed": training.Timed,
    "ladder": training.Ladder,
    "considerate": training.Considerate,
    "bayesian": training.Bayesian,
    "fair": training.Fair,
    "reciprocal": training.Reciprocal,
    "stubborn": training.Stubborn,
    "exploiter": training.Exploiter,
    "noisy": training.Noisy,
    "sketch": training.Sketch,
}
"""The only families that the tuning sees."""

HELD_OUT: dict[str, Family] = {
    "eliminator": held_out.Eliminator,
    "bluffer": held_out.Bluffer,
    "midpoint": held_out.Midpoint,
    "inductive": held_out.Inductive,
    "trader": held_out.Trader,
}
"""For measuring only."""
