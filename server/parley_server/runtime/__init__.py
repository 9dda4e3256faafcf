"""What runs the referee's core: the node, its clock, and the way to a tournament."""
