"""Three stand-in models of `bargain`, each with a character, and a study in which they meet."""

from itertools import product

from parley_bots.prompted.dialogue import Dialogue

NAMES = ("pushover", "hardliner", "fair")
STUDY = """
seed = 1
matches_per_pair = {matches}
[games.price]
[games.job-offer]
""" + "".join(
    f'[entrants.{name}]\nspec = "cooperative"\nprovider = "openai"\nmodel = "{name}"\n'
    'base_url = "{url}/v1"\nprice = "1/2"\n'
    for name in NAMES
)


def play_characters(gemini, monkeypatch):
    """The stand-in looks up the view behind each question, so that no wording of a prompt matters."""
    views, ask = {}, Dialogue.system_instruction

    def noting(dialogue, strategy):
        system = ask(dialogue, strategy)
        views[system, dialogue.question()] = dialogue._view
        return system

    monkeypatch.setattr(Dialogue, "system_instruction", noting)
    gemini.answer = lambda asked: _move(asked.body["model"], views[asked.system, asked.prompt])


def _move(name, view):
    """Each asks for a share of the way from its reserve to its best deal."""
    share = {"pushover": 0.5 - 3 * view.time, "hardliner": 0.8, "fair": 0.8 - 0.8 * view.time}[name]
    wanted = view.reserve + max(share, 0) * (view.max_worth - view.reserve)
    if view.offer and (share <= 0 or view.offer_worth >= wanted):
        return {"action": "accept", "message": "Agreed."}
    # A few options of each issue make enough deals to choose among.
    choices = [each if len(view.issues) == 1 else each[::2] for each in view.issues.values()]
    deals = [view.wanted, *(dict(zip(view.issues, each, strict=True)) for each in product(*choices))]
    deal = min((deal for deal in deals if view.worth(deal) >= wanted), key=view.worth)
    return {"action": "propose", "deal": deal, "message": "</script><b>How about this?</b>"}
