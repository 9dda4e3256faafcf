"""Scores, summed and ranked."""
