"""Tuning and measuring the strategist in `bargain`. The ANAC agents need `negmas-genius-agents`."""
