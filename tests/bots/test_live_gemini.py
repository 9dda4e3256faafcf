"""The only test that leaves this machine. It makes one or two calls."""

import os
from contextlib import aclosing

import pytest

from parley_bots.llm import Model, ModelSettings
from parley_bots.prompted import PromptedBot
from parley_sdk import propose
from tests.bots.test_prompted import a_turn, view_after

HAS_KEY = os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY")


@pytest.mark.integration
@pytest.mark.skipif(not HAS_KEY, reason="needs GEMINI_API_KEY")
async def test_gemini_takes_an_offer_of_everything():
    async with aclosing(Model(ModelSettings.load())) as model:
        bot = PromptedBot(model, "Accept any offer that is worth 90 points or more.")
        move = await bot.move(view_after(propose({})), a_turn())
    assert move.action == "accept"
    assert model.usage.input_tokens > 0
