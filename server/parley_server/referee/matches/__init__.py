"""Matches: their logs, their play, and what others may see of them."""
