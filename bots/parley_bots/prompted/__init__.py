"""A bot for any game that is nothing but a strategy prompt and a language model."""

from parley_bots.prompted.bot import EXAMPLES, PromptedBot, read_strategy

__all__ = ["EXAMPLES", "PromptedBot", "read_strategy"]
