"""How a tournament is stored, and read again."""
