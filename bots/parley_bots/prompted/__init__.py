"""A bot for any game that is nothing but a strategy prompt and a language model."""

from parley_bots.prompted.bot import PromptedBot
from parley_bots.prompted.strategies import example_names, read_strategy

__all__ = ["PromptedBot", "example_names", "read_strategy"]
