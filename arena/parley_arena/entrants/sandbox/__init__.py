"""Bots that play in a process of their own, and talk to their runner through pipes."""
