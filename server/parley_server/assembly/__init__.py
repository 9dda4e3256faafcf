"""Putting a server together. Only this package imports `gateway`."""
