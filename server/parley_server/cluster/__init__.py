"""What only a node among several does. PostgreSQL decides who owns what; the rest is here for fairness."""
