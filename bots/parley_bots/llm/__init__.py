"""Asking a language model for JSON, within a deadline. Make one `Model` and share it between matches."""

from parley_bots.llm.failures import Blocked, ModelUnusable, NoAnswer
from parley_bots.llm.model import CutOff, Model
from parley_bots.llm.provider import Reply, Usage
from parley_bots.llm.settings import ModelSettings

__all__ = ["Blocked", "CutOff", "Model", "ModelSettings", "ModelUnusable", "NoAnswer", "Reply", "Usage"]
