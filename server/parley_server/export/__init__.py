"""A tournament's results as files: the JSON Lines export and the gradebook."""
