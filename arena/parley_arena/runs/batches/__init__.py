"""Playing a run in batches of matches: in this process, on other cores, or on other machines."""
