"""The status of a mediation, and the grid, over HTTP."""

import json

import pytest

from tests.council.test_service import post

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


async def test_what_was_not_read_is_one_question_until_its_author_confirms(live):
    request = dinner(Ana="What a week! Peanuts put me in hospital. See you there", Ben="£30 total")
    asked = await post(live, "negotiate", request)
    assert (asked["status"], [each["name"] for each in asked["questions"]]) == (
        "needs_checking",
        ["Ana", "Ben"],
    )
    cells = (await post(live, "grid", asked["request"]))["cells"]
    assert [cell["verdict"] for cell in cells[:4]] == ["violated", "met", "met", "met"]

    for person in request["stakeholders"]:
        person["confirmed"] = True
    settled = await post(live, "negotiate", request)
    assert (settled["status"], settled["questions"]) == ("agreed", [])
    assert settled["agents"][0]["checks"][0]["value"] == "peanuts"


@pytest.mark.parametrize(
    ("corrections", "status"), [({}, "needs_checking"), ({"place": {"The Oak": True}}, "agreed")]
)
async def test_only_a_yes_makes_up_for_silence_on_an_allergen(live, corrections, status):
    options = [{"name": "Orchid", "tags": ["peanuts"]}, {"name": "The Oak", "tags": ["cosy"]}]
    request = dinner(Ana={"reject": ["peanuts"], "corrections": corrections})
    request["stakeholders"][0]["confirmed"] = True
    reply = await post(live, "negotiate", request | {"issues": [{"name": "place", "options": options}]})
    assert (reply["final_plan"]["choices"], reply["status"]) == ({"place": "The Oak"}, status)


async def test_a_yes_does_not_cover_an_allergy_that_a_what_if_adds(live):
    yes = {"corrections": {"restaurant": {"Thai Orchid": True}}}
    request = dinner(Ana=yes) | {"changes": {"Ana": yes | {"reject": ["peanuts"]}}}
    request["stakeholders"][0]["confirmed"] = True
    assert (await post(live, "simulate", request))["final_plan"]["choices"]["restaurant"] == "Luigi's"
