"""The `parley` command: the only layer that wires the others together."""
