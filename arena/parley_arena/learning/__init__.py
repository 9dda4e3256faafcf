"""Parley's games as PettingZoo environments. It takes the extra `rl`."""
