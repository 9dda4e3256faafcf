"""`split`: two seats divide a pool of items. Its rule sets differ only in their settings."""

from parley_games.split.game import Split
from parley_protocol import PARTY, RuleSet
from parley_protocol.split import SplitRules

SPLIT = Split()
_HOUSE = {PARTY: "thirds"}
_DEMO = ("strategist", "thirds", "linear", "boulware", "tit-for-tat", "random")

CHALLENGE = RuleSet(SPLIT, SplitRules(), "Books, hats and balls worth 100 to each; 5 rounds", _HOUSE, _DEMO)
OVERTIME = RuleSet(
    SPLIT,
    SplitRules(min_count=3, max_count=15, max_value=12, rounds=15, end_chance=0.3),
    "As challenge, with a larger pool and a secret deadline",
    _HOUSE,
    _DEMO,
)
HAGGLE = RuleSet(
    SPLIT,
    SplitRules(
        max_count=4, max_objects=6, min_value=0, max_value=10, total_value=10, messages=False, no_deal=0
    ),
    "At most 6 objects worth 10 to each; no messages; no deal scores 0",
    _HOUSE,
    _DEMO,
)
ITEMS = RuleSet(
    SPLIT,
    SplitRules(
        items=("armchair", "bicycle", "camera", "desk", "guitar", "kettle", "lamp", "piano", "rug", "tent"),
        max_count=1,
        min_value=-3,
        max_value=10,
        total_value=None,
        final_offer=True,
        scoring="points",
        no_deal=0,
        no_deal_per_item=-1,
    ),
    "Distinct items, some unwanted; raw points; the first mover makes the final offer",
    _HOUSE,
    _DEMO,
)
