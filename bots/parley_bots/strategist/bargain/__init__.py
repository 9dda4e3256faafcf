"""How the strategist plays `bargain`. docs/strategist.md explains it."""
