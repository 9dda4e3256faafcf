"""A tournament's roster: reading the host's file, issuing tokens, and taking attendance."""
