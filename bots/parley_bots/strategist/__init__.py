"""The strongest house bot, and its parts. docs/strategist.md explains them."""

from parley_bots.strategist.belief import Belief
from parley_bots.strategist.board import Board
from parley_bots.strategist.bot import strategist
from parley_bots.strategist.planner import Plan, Planner

__all__ = ["Belief", "Board", "Plan", "Planner", "strategist"]
