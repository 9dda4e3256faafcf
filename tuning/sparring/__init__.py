"""Sparring partners. A family is a way to write a bot; each match draws a member with its own numbers."""

from tuning.ring import Family
from tuning.sparring import calibration, held_out, tactics, training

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
    "eliminator": tactics.Eliminator,
    "bluffer": tactics.Bluffer,
    "midpoint": tactics.Midpoint,
    "inductive": tactics.Inductive,
    "trader": tactics.Trader,
    "evolved": tactics.Evolved,
    "masked": tactics.Masked,
}
"""The only families that the styles are fitted to."""

CALIBRATION: dict[str, Family] = {
    "filterer": calibration.Filterer,
    "cycler": calibration.Cycler,
    "tallier": calibration.Tallier,
    "punisher": calibration.Punisher,
    "closer": calibration.Closer,
    "dicer": calibration.Dicer,
}
"""For choosing how far to trust the styles."""

HELD_OUT: dict[str, Family] = {
    "statistician": held_out.Statistician,
    "guesser": held_out.Guesser,
    "returner": held_out.Returner,
    "peeler": held_out.Peeler,
    "sampler": held_out.Sampler,
    "matcher": held_out.Matcher,
}
"""For measuring only."""
