"""Answers for the Gemini stand-in, to each question that a mediation asks."""

import json

OPTIONS = {
    "currency": "INR",
    "issues": [
        {
            "name": "stay",
            "options": [
                {"name": "tent", "cost": 900, "tags": ["camping"]},
                {"name": "guesthouse", "cost": 3000, "tags": ["ac"]},
                {"name": "resort", "cost": 7000, "tags": ["ac", "pool"]},
            ],
        },
        {"name": "travel", "options": [{"name": "bus", "cost": 600}, {"name": "train", "cost": 1200}]},
    ],
}
READINGS = {
    "5000 rupees tak": [{"kind": "budget_max", "number": 5000}],
    "AC chahiye": [{"kind": "must_have", "term": "ac"}, {"kind": "preferences", "term": "pool"}],
    "tambu nahin": [{"kind": "reject", "term": "camping"}],
}
"""Texts that the rules can't read."""
REQUEST = {
    "context": "a weekend trip",
    "stakeholders": [
        {"name": name, "description": f"{name} the traveller", "constraints": text}
        for name, text in zip(("Rahul", "Priya", "Amit"), READINGS, strict=True)
    ],
}


def kind_of(asked):
    facts = json.loads(asked.prompt)
    return facts.get("phase") or ("reading" if "text" in facts else "options")


def councillor(asked):
    """As a delegate it takes the safe move, in its own words."""
    facts = json.loads(asked.prompt)
    match kind_of(asked):
        case "reading":
            return {"items": [item | {"quote": facts["text"]} for item in READINGS[facts["text"]]]}
        case "options":
            return OPTIONS
        case "synthesis":
            message = f"With {' and '.join(facts['plan'].values())}, Priya gave up the pool."
            return {"reasoning": "It splits the difference.", "message": message}
    move = facts["safe_move"] | {
        "reasoning": "Mulled over.",
        "message": f"So says {facts['me']['description']}.",
    }
    if critiques := move.pop("critiques", None):
        move["stances"] = {seat: each["stance"] for seat, each in critiques.items()}
        move["changes"] = [
            {"seat": seat, "change": f"{issue}: {option}"}
            for seat, each in critiques.items()
            for issue, option in each.get("changes", {}).items()
        ]
    return move
