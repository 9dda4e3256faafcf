"""Asking a language model for JSON, within a deadline. Make one `Model` and share it between matches."""

from parley_bots.llm.exchange import Reply, Usage
from parley_bots.llm.failures import Blocked, CutOff, ModelUnusable, NoAnswer
from parley_bots.llm.model import Model
from parley_bots.llm.settings import ModelSettings

__all__ = ["Blocked", "CutOff", "Model", "ModelSettings", "ModelUnusable", "NoAnswer", "Reply", "Usage"]
