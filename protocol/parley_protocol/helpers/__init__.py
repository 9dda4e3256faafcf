"""Helpers for files and statistics that several packages share."""
