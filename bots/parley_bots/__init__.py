"""The house bots, and the parts that they are made of."""
