"""Local runs: making a plan, carrying it out, and keeping what it gives."""
