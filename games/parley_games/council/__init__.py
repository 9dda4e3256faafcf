"""`council`: several parties debate a plan, a mediator tables one, and a validator checks it."""

from parley_games.council.game import Council
from parley_protocol import PARTY, RuleSet
from parley_protocol.council import MEDIATOR, CouncilRules

COUNCIL = RuleSet(
    Council(),
    CouncilRules(),
    "Four parties and a mediator look for a plan that all can accept",
    {PARTY: "delegate", MEDIATOR: "mediator"},
)
