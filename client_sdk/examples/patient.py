"""Try it: parley run client_sdk/examples/patient.py thirds"""

from parley_sdk import SplitMove, SplitView, accept, propose, reject


def patient(view: SplitView) -> SplitMove:
    if view.offer and (view.is_last_turn or view.offer_worth >= 0.6 * view.max_worth):
        return accept("Deal.")
    if not view.can_be_answered:
        return reject()
    cheapest = min(view.pool, key=lambda item: view.values[item])
    return propose({**view.wanted, cheapest: 0}, f"You can have the {cheapest}.")
