"""Trying a strategy out: playing its games, summing them up, and saving them."""
