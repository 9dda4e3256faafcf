"""The status of a mediation, and the grid, over HTTP."""

import json

import pytest

from tests.council.test_service import post
from tests.support.councillor import councillor, kind_of

ISSUES = [
    {
        "name": "restaurant",
        "options": [
            {"name": "Thai Orchid", "cost": 15, "tags": ["peanuts", "wheelchair accessible"]},
            {"name": "Luigi's", "cost": 23, "tags": ["nut-free", "limited wheelchair access"]},
        ],
    },
    {"name": "date", "options": [{"name": "Fri 8 Jan"}, {"name": "Sat 9 Jan"}]},
]


def dinner(**texts):
    people = [{"name": name, "constraints": text} for name, text in texts.items()]
    return {"context": "dinner", "stakeholders": people, "issues": ISSUES, "rounds": 1}


async def test_a_plan_is_agreed_only_once_every_need_is_checked(live):
    request = dinner(
        Ana="no peanuts im allergic. 20-30 quid", Ben="I'm working Friday", Cy="I use a wheelchair"
    )
    doubted = await post(live, "negotiate", request)
    assert doubted["final_plan"]["choices"] == {"restaurant": "Luigi's", "date": "Sat 9 Jan"}
    assert (doubted["is_valid"], doubted["status"]) == (True, "needs_checking")
    (item,) = doubted["to_check"]
    assert item.startswith("Cy must have wheelchair access") and "limited wheelchair access" in item
    assert doubted["final_plan"]["summary"].startswith(f"Needs checking: {item}.")
    assert doubted["request"]["stakeholders"][1]["words"] == "I'm working Friday"

    phoned = doubted["agents"][2]["constraints"] | {"corrections": {"restaurant": {"Luigi's": True}}}
    settled = await post(live, "simulate", doubted["request"] | {"changes": {"Cy": phoned}})
    assert (settled["status"], settled["to_check"], settled["harmony_score"]) == ("agreed", [], 1)
    assert {"what": "status", "of": None, "before": "needs_checking", "after": "agreed"} in settled[
        "differences"
    ]


async def test_a_plan_that_outvotes_a_need_is_not_agreed(live):
    request = dinner(Ana="only Friday works", Ben="can't do Friday", Cy="not Friday") | {"quorum": 2}
    reply = await post(live, "negotiate", request)
    assert (reply["is_valid"], reply["status"]) == (True, "needs_checking")
    assert reply["to_check"][0].startswith("Ana must have Friday")


async def test_the_grid_judges_each_option_for_each_person(live):
    text = "I use a wheelchair, can't do Friday, £20 max"
    understood = await post(live, "constraints", {"text": text, "issues": ISSUES})
    cells = (await post(live, "grid", dinner(Cy=understood)))["cells"]
    assert [(cell["option"], cell["verdict"], cell["can_correct"]) for cell in cells] == [
        ("Thai Orchid", "met", True),
        ("Luigi's", "violated", False),
        ("Fri 8 Jan", "violated", True),
        ("Sat 9 Jan", "met", True),
    ]
    assert cells[1]["reason"] == "£23 is over the limit of £20"

    corrected = understood | {"corrections": {"date": {"Fri 8 Jan": True}, "restaurant": {"Luigi's": True}}}
    cells = (await post(live, "grid", dinner(Cy=corrected)))["cells"]
    assert [(cell["verdict"], cell["is_corrected"]) for cell in cells[1:3]] == [
        ("violated", False),
        ("met", True),
    ]
    assert cells[2]["reason"] == "corrected from no: Fri 8 Jan matches Friday"

    stale = await post(live, "grid", dinner(Cy={"corrections": {"date": {"Sun": True}}}), status=400)
    assert "Cy corrects 'Sun'" in json.dumps(stale)


async def test_a_cost_that_overflows_is_refused(live):
    issues = [{"name": name, "options": [{"name": "x", "cost": 1e15}]} for name in "ab"]
    refusal = await post(live, "negotiate", dinner(Ana="max £5") | {"issues": issues}, status=400)
    assert "the dearest plan costs" in json.dumps(refusal)
    tiny = await post(live, "negotiate", dinner(Ana={"budget_max": 5e-324}) | {"issues": issues[:1]})
    assert (tiny["status"], len(tiny["fixes"])) == ("no_agreement", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "reading", "unread"),
    [
        ("no peanuts im allergic", {"reject": ["peanuts"]}, []),
        ("no peanuts im allergic", {"must_have": ["nut-free"]}, []),
        ("no peanuts im allergic", {"must_have": ["peanuts"]}, ["no peanuts im allergic"]),
        ("peanuts put me in hospital", {"preferences": ["peanuts"]}, ["peanuts put me in hospital"]),
        ("no nuts. Only Saturday works", {"reject": ["nuts"]}, ["Only Saturday works"]),
        ("no nuts, need a highchair", {"reject": ["nuts"]}, ["need a highchair"]),
        ("no nuts, £30 max", {"reject": ["nuts"]}, ["£30"]),
        ("keine Erdnüsse", {"reject": ["peanuts"]}, []),
    ],
)
async def test_gemini_is_shown_the_options_and_its_reading_gets_a_second_look(
    gemini, live, text, reading, unread
):
    gemini.answer = lambda asked: reading if kind_of(asked) == "reading" else councillor(asked)
    reply = await post(live, "negotiate", dinner(Ana=text))

    (agent,) = reply["agents"]
    assert (agent["extractor"], agent["constraints"]["unparsed"]) == ("gemini", unread)
    assert reply["status"] == ("needs_checking" if unread else "agreed")
    assert reply["final_plan"]["choices"]["restaurant"] == "Luigi's"
    shown = json.loads(gemini.requests[0].prompt)["options"]
    assert shown["restaurant"]["Thai Orchid"] == ["peanuts", "wheelchair accessible"]


async def test_a_total_binds_but_needs_checking(live):
    reply = await post(live, "negotiate", dinner(Ana="£20 total"))
    assert reply["status"] == "needs_checking"
    assert "£20 was given as a total, which may be for more than one person" in reply["to_check"][0]
    cells = (await post(live, "grid", reply["request"]))["cells"]
    assert [cell["verdict"] for cell in cells] == ["unknown", "violated", "met", "met"]


@pytest.mark.parametrize(
    ("tag", "corrections", "status", "is_assumed"),
    [
        ("peanuts", {}, "agreed", True),
        ("satay", {}, "needs_checking", False),
        ("peanuts", {"place": {"The Oak": True}}, "agreed", False),
    ],
)
async def test_silence_on_an_allergen_is_never_passed_over(live, tag, corrections, status, is_assumed):
    options = [{"name": "Orchid", "tags": [tag]}, {"name": "The Oak", "tags": ["cosy"]}]
    ana = {"reject": ["peanuts"], "allergies": ["peanuts"], "corrections": corrections}
    reply = await post(
        live, "negotiate", dinner(Ana=ana) | {"issues": [{"name": "place", "options": options}]}
    )
    assert (reply["final_plan"]["choices"], reply["status"]) == ({"place": "The Oak"}, status)
    note = "For Ana: The Oak does not list peanuts, so it is assumed to have none. Ask, to be sure."
    assert reply["warnings"] == [note] * is_assumed
