"""What a house bot says with a proposal."""

from typing import Any

from parley_protocol.bargain import BargainView
from parley_protocol.split import SplitView


def remark(view: SplitView | BargainView, asked: dict[str, Any], earlier: dict[str, Any] | None) -> str:
    if view.is_last_turn:
        return "This is my final offer."
    if earlier is None:
        return "Here is where I start."
    if asked == earlier:
        return "My offer stands."
    return "I can come down a little." if view.worth(asked) < view.worth(earlier) else "How about this?"
