"""The one term matcher. It ties a need, a tag or a person's words to the things and dates that they name."""
