"""Who meets whom, and which match is dealt next."""
