"""Parley's games as environments for learning: of text, for Gymnasium, and for PettingZoo."""
