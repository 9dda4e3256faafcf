"""`bargain`: two seats agree on one option for each of several issues."""

from parley_games.bargain.game import Bargain
from parley_protocol import PARTY, RuleSet
from parley_protocol.bargain import BargainRules

GAME = Bargain()
_HOUSE = {PARTY: "linear"}
_DEMO = ("linear", "boulware", "conceder", "tit-for-tat", "micro", "random")

BARGAIN = RuleSet(
    GAME,
    BargainRules(case="event"),
    "3 to 6 issues, with private points and reserves; 40 rounds",
    _HOUSE,
    _DEMO,
)
JOB_OFFER = RuleSet(
    GAME,
    BargainRules(rounds=10, case="job-offer"),
    "A recruiter and a candidate settle six terms, each with a private brief; 10 rounds",
    _HOUSE,
    _DEMO,
)
PRICE = RuleSet(
    GAME,
    BargainRules(rounds=10, case="price"),
    "A buyer and a seller haggle over a price, each with a private value; 10 rounds",
    _HOUSE,
    # MiCRO gives up one step a round, which in ten rounds reaches nobody.
    tuple(bot for bot in _DEMO if bot != "micro"),
)
