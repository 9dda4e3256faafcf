"""Checking an export offline. Memory grows with the number of lineups, never of matches."""

from parley_server.export.verify.export import Report, verify_export

__all__ = ["Report", "verify_export"]
