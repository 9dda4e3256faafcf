"""Version 1 of the rules for terms. It judges only what was stored under it, so it never changes."""
