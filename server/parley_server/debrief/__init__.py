"""The debrief of a finished tournament: its figures, and its spreadsheet."""
