"""The record of a run or a tournament, and all that is worked out from it."""
