import json
import textwrap
from random import Random

import msgspec
import pytest

from parley_arena.runs.scenario_files import read_scenario_setting
from parley_arena.runs.settings import load_settings
from parley_games.bargain import GAME
from parley_games.bargain.cases import draw_job_offer
from parley_protocol.bargain import min_worth, worth
from parley_protocol.scenario_sets import scenarios_in
from parley_sdk import Refusal
from tests.support.workbooks import workbook

PROFILE = """<utility_space><objective index="0" name="trip">
<issue index="1" name="Bed & board" type="discrete">
  <item index="1" value="Tent&notes" evaluation="2"/><item index="2" value="B&amp;B"evaluation="8"/>
  <similarity_function><item index="1" value="0.5"/></similarity_function>
</issue>
<issue index="2" name="Nights" type="integer" lowerbound="2" upperbound="5">
  <evaluator ftype="linear" offset="-0.5" slope="0.75"/>
</issue>
<weight index="2" value="0.25"/><weight index="1" value="1"/>
</objective><discount_factor value="0.5"/><reservation value="0.3"/></utility_space>"""

YAML_ISSUES = """name: bike
type: DiscreteCartesianOutcomeSpace
issues:
- {name: lock, type: CategoricalIssue, values: [with, without]}
- {name: days, type: ContiguousIssue, values: [1, 3]}
- {name: price, type: DiscreteCardinalIssue, values: [100, 120]}
- {name: bells, type: ContiguousIssue, values: 2}
"""
YAML_PROFILE = """type: LinearAdditiveUtilityFunction
reserved_value: 0.2
bias: 0.5
weights: [0.25, 0.5, 2, 1]
values:
- {type: TableFun, mapping: {without: 0, with: 4}}
- {type: AffineFun, slope: -0.5, bias: 2}
- {type: negmas.preferences.value_fun.TableFun, mapping: {100: 1, 120: 0.5}}
- {type: QuadraticFun, a2: 2, a1: -1}
"""

SHEET = """Issue,Option,Buyer,Seller
Price,"1,200",30,0
,"1,500",0,25.5
Delivery,Included,10,-5
,Collect,0,0
No deal,,12,8
"""


def read(**files):
    """A key such as `one_xml` is the file `case/one.xml`."""
    (scenario,) = GAME.read_files(
        {
            "case/" + name.replace("_", "."): data if isinstance(data, bytes) else data.encode()
            for name, data in files.items()
        }
    ).playable()
    return scenario


def web_profile(kind="LinearAdditiveUtilitySpace", **changes):
    values = {"colour": {"values": ["red", "blue"]}, "size": {"range": {"low": 1, "high": 2, "step": 0.5}}}
    line = {"lowValue": 1, "lowUtility": 1, "highValue": 2, "highUtility": 0}
    space = {
        "domain": {"issuesValues": values},
        "issueWeights": {"colour": 0.75, "size": 0.25},
        "issueUtilities": {
            "colour": {"DiscreteValueSetUtilities": {"valueUtilities": {"red": 0.5}}},
            "size": {"NumberValueSetUtilities": line},
        },
    }
    return json.dumps({kind: space | changes})


def test_genius_xml_is_read_as_genius_reads_it_though_it_is_not_well_formed():
    other = PROFILE.replace('factor value="0.5"', 'factor value="0"').replace(
        '<reservation value="0.3"/>', ""
    )
    scenario = read(guest_xml=PROFILE, host_xml=other, pareto_xml="0.1,0.9", notes_txt="Ours.")
    assert scenario.points["A"] == {
        "Bed & board": {"Tent&notes": 0.25, "B&B": 1},
        "Nights": {"2": 0, "3": 0.0625, "4": 0.25, "5": 0.25},
    }
    assert (scenario.reserve, scenario.discount) == ({"A": 0.3, "B": 0}, {"A": 0.5, "B": 1})
    assert (scenario.name, scenario.roles) == ("case", {"A": "guest", "B": "host"})


def test_a_files_own_entities_are_not_expanded():
    profile = '<!DOCTYPE x [<!ENTITY big "expanded">]>' + PROFILE.replace("Nights", "&big;")
    assert list(read(a_xml=profile, b_xml=profile).issues) == ["Bed & board", "&big;"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("<utility_space>", '<utility_space type="nonlinear">', "b.xml, line 1: this profile is nonlinear"),
        ('ftype="linear"', 'ftype="triangular"', "'Nights' is nonlinear"),
        ('type="integer"', 'type="real"', "line 6: the issue 'Nights' is real-valued"),
        ('upperbound="5"', 'upperbound="1e9"', "must span 1 to 5,000"),
        ('evaluation="2"', 'evaluation="two"', "line 3: the evaluation of <item> is 'two'"),
        ('evaluation="2"', 'evaluation="-2"', "negative evaluation"),
        ('<weight index="1" value="1"/>', "", "'Bed & board' has no <weight>"),
        ('<weight index="1"', '<weight index="7"', "weight 7 is of no issue"),
        ("Tent&notes", "B&amp;B", "has the value 'B&B' too"),
        ("Tent&notes", "Yurt", "only one of case/a.xml and case/b.xml has the option 'Tent&notes'"),
        ('factor value="0.5"', 'factor value="2"', "the discount of b is 2"),
        ("<discount_factor", "<discount", "<discount> would be ignored; write <discount_factor>"),
        ("<reservation", "<reserved_value", "<reserved_value> would be ignored; write <reservation>"),
        ("</utility_space>", "", "b.xml: it is cut short"),
        (PROFILE, "\n", "b.xml is empty"),
        (PROFILE, "<notes/>", "a scenario takes two profiles"),
    ],
    ids=lambda text: text[:24],
)
def test_a_genius_profile_that_cannot_be_played_is_refused_with_the_cause(old, new, reason):
    with pytest.raises(ValueError, match=reason):
        read(a_xml=PROFILE, b_xml=PROFILE.replace(old, new))


def test_geniusweb_json_is_weighted_and_its_reservation_bid_is_the_reserve():
    reserved = web_profile(reservationBid={"issuevalues": {"colour": "red", "size": 1.5}})
    scenario = read(a_json=web_profile(), b_json=reserved, specials_json='{"size": 6}')
    assert scenario.points["B"] == {
        "colour": {"red": 0.375, "blue": 0},
        "size": {"1": 0.25, "1.5": 0.125, "2": 0},
    }
    assert scenario.reserve == {"A": 0, "B": 0.5}


@pytest.mark.parametrize(
    ("profile", "reason"),
    [
        (web_profile("SumOfGroupsUtilitySpace"), "b.json: it is a SumOfGroupsUtilitySpace"),
        (web_profile(issueWeights={"colour": 1}), "'size' must be in the domain, the issueWeights"),
        (web_profile(reservationBid={"issuevalues": {"colour": "green"}}), "'green' for 'colour'"),
        (web_profile()[:-1], "b.json: Input data was truncated"),
    ],
    ids=["kind", "weights", "bid", "cut"],
)
def test_a_geniusweb_profile_that_cannot_be_played_is_refused_with_the_cause(profile, reason):
    with pytest.raises(ValueError, match=reason):
        read(a_json=web_profile(), b_json=profile)


@pytest.mark.parametrize(
    "saved",
    [
        SHEET,
        SHEET.replace("\n", "\r\n").encode("utf-16"),
        "Selling a piano\n\n" + SHEET + "Total,,40,20.5\n",
        SHEET.replace("Delivery", ",Subtotal,30,25.5\nDelivery").replace("No deal", ",Max,40,25.5\nNo deal"),
        SHEET.replace("Buyer,Seller", "Buyer's points,Seller points,Total").replace(",30,0", ",30,0,30"),
        "Mind your BATNA in week 3\n" + SHEET,
        SHEET.replace(',"1,500"', 'price,"1,500"').replace("No deal", "BATNA (no sale)"),
        "Issue;Option;Buyer;Seller;Notes\nPrice;1,200;30;0;Low\n;1,500;0;25,5\n"
        "Delivery;Included;10;(5)\n;Collect;0;0\nNo deal;;12;8\n",
        workbook(
            Points=[
                ["Issue", "Option", "Buyer", "Seller"],
                ["Price", "1,200", 30, 0],
                [None, "1,500", 0, 25.5],
                ["Delivery", "Included", 10, -5],
                [None, "Collect", 0, 0],
                ["No deal", None, 12, 8],
            ]
        ),
    ],
    ids=[
        "clean",
        "unicode",
        "title and total",
        "subtotals",
        "column of totals",
        "title",
        "issue repeated",
        "european",
        "workbook",
    ],
)
def test_a_point_sheet_reads_the_same_however_it_was_saved(saved):
    scenario = read(piano_csv=saved)
    assert scenario.points == {
        "A": {"Price": {"1,200": 30, "1,500": 0}, "Delivery": {"Included": 10, "Collect": 0}},
        "B": {"Price": {"1,200": 0, "1,500": 25.5}, "Delivery": {"Included": -5, "Collect": 0}},
    }
    assert (scenario.reserve, scenario.roles) == ({"A": 12, "B": 8}, {"A": "Buyer", "B": "Seller"})


def test_a_sheet_may_give_discounts_and_briefs():
    scenario = read(piano_csv=SHEET + 'Discount,,0.9,1\nBrief,,"Buy it, cheaply.",Sell it.\n')
    assert scenario.discount == {"A": 0.9, "B": 1}
    assert scenario.briefs == {"A": "Buy it, cheaply.", "B": "Sell it."}


def test_an_option_may_be_named_like_a_total_or_a_setting():
    more = "Cover,None,0,9\n,Partial,4,5\n,Total,8,0\n,Maximum,9,-2\nFee,Full,0,5\n,Discount,5,0\n"
    issues = read(piano_csv=SHEET + more).issues
    assert (issues["Cover"], issues["Fee"]) == (("None", "Partial", "Total", "Maximum"), ("Full", "Discount"))


def test_columns_that_name_the_seats_may_come_in_either_order():
    assert read(piano_csv=SHEET.replace("Buyer,Seller", "Side B,Side A")).reserve == {"A": 8, "B": 12}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (",30,0", ",,0", "line 2: the cell of Buyer with the points for '1,200' is missing"),
        ('"1,200"', "1,200", "line 2: 0 is in no role's column"),
        ("Collect", "Included", "line 5: the issue 'Delivery' has the option 'Included' twice"),
        ("No deal", "Bonus", "line 6: there are points but no option"),
        ("No deal,,", ",No deal,", "line 6: 'No deal' looks like no option"),
        ("No deal,,12,8", ",Discount,0.9,1", "line 6: 'Discount' looks like no option"),
        ("No deal,,12,8", "Discount,,10%,5%", "line 6: write a discount as the share that is left"),
        ("No deal,,12,8", ",Total,41,21", "line 6: 'Total' looks like a total"),
        ("No deal,,12,8", "Each side's BATNA is 12", "line 6: this seems to give the reserve"),
        ("Issue,", "Discount: 0.9\nIssue,", "line 1: this seems to give the discount"),
        ("Issue,", "Rounds,6\nIssue,", "line 1: a point sheet has no round limit"),
        ("No deal", "Delivary,Post,5,1\nNo deal", "line 6: the issue 'Delivary' has only the option 'Post'"),
        ("Issue,Option,Buyer,Seller\n", "", "starts with a row of headings"),
        ("Seller\n", "Seller,Agent\nFee,None,1,2,3\n", "two columns of points, and this has 'Buyer', "),
    ],
)
def test_a_sheet_that_is_unclear_is_refused_with_its_line(old, new, reason):
    with pytest.raises(ValueError, match=reason):
        read(piano_csv=SHEET.replace(old, new))


@pytest.mark.parametrize(
    ("sheet", "column"),
    [
        ("Issue,Option,Buyer,Seller\nPrice,Low,3,\n,High,0,", "Seller"),
        ("Issue,Option,Buyer,Seller,Weight\nPrice,Low,3,,1\n,High,0,,2", "Seller"),
        ("No.,Issue,Option,Buyer,Seller\n1,Price,Low,,3\n2,,High,,0", "Buyer"),
        ("Issue,Option,Buyer,Seller\nPrice,,3,0\n,,0,2", "Option"),
    ],
)
def test_an_empty_column_is_named_and_no_other_takes_its_place(sheet, column):
    with pytest.raises(ValueError, match=f"line 1: the column '{column}' is empty"):
        read(piano_csv=sheet)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("Issue,Option,Weight (%),Buyer,Seller\nPrice,Low,1,3,bad\n,High,2,0,good", "is not a role's points"),
        ("No.,Issue,Option,Buyer\n1,Price,Low,3\n2,,High,0", "'No.' is not a role's points"),
        ("Issue,Option,,Seller\nPrice,Low,3,0\n,High,0,2", "line 2: 3 is in no role's column"),
        ("Issue,Option,Buyer\nPrice,Low,3,0\n,High,0,2", "line 2: 0 is in no role's column"),
    ],
)
def test_a_column_that_names_no_role_is_not_played_as_one(sheet, cause):
    with pytest.raises(ValueError, match=cause):
        read(piano_csv=sheet)


def test_spacer_columns_and_an_unused_column_of_notes_change_nothing():
    spaced = "Term,,Choice,,Buyer,,Seller,Teaching notes\nPrice,,Low,,3,,0,\n,,High,,0,,2,"
    assert read(piano_csv=spaced) == read(piano_csv="Issue,Option,Buyer,Seller\nPrice,Low,3,0\n,High,0,2")


def test_a_revealed_scenario_is_a_scenario_file():
    case = draw_job_offer(Random(1))
    assert read(any_json=msgspec.json.encode(case)) == case


def test_two_profiles_sit_by_file_name_and_of_more_the_user_names_two(tmp_path):
    def roles(named):
        return [each["roles"] for each in scenarios_in(read_scenario_setting(named, GAME))]

    for name in ("Zed.xml", "amy.xml", "._amy.xml"):
        (tmp_path / name).write_text(PROFILE)
    assert roles(tmp_path) == [{"A": "amy", "B": "Zed"}]
    (tmp_path / "bo.xml").write_text(PROFILE)
    with pytest.raises(Refusal, match=r"3 profiles .* name the two to play"):
        roles(tmp_path)
    assert roles(tmp_path / "Zed.xml,bo.xml") == [{"A": "Zed", "B": "bo"}]


def test_every_subfolder_that_gave_no_scenario_is_named():
    case = msgspec.json.encode(draw_job_offer(Random(1)))
    files = {"set/README.md": b"Notes", "set/one/case.json": case, "set/one/plot.png": b"PNG"}
    assert len(GAME.read_files(files).playable()) == 1
    with pytest.raises(ValueError, match=r"no scenario in set.two:.*\n.* in set.three:"):
        GAME.read_files(files | {"set/two/case.pdf": b"PDF", "set/three/stats.json": b"[]"}).playable()


def test_a_set_names_all_that_is_unreadable_or_skips_it_and_plays_each_pair_of_profiles(tmp_path, caplog):
    broken = PROFILE.replace("</utility_space>", "")
    for domain, profiles in {
        "big": [PROFILE] * 3,
        "cut": [PROFILE, PROFILE, broken],
        "lone": [PROFILE],
    }.items():
        (tmp_path / domain).mkdir()
        for name, profile in zip("abc", profiles, strict=False):
            (tmp_path / domain / f"{name}.xml").write_text(profile)
    with pytest.raises(Refusal, match=r"(?s)cut.c.xml.*lone.a.xml.*other 3 .*--skip-unreadable"):
        read_scenario_setting(tmp_path, GAME)
    settings = load_settings(None, id="t", game="bargain", scenario=tmp_path, skip_unreadable=True)
    assert ["".join(each["roles"].values()) for each in scenarios_in(settings.scenario)] == ["ab", "ac", "bc"]
    assert len(caplog.records) == 2
    with pytest.raises(Refusal, match="cut short"):
        read_scenario_setting(tmp_path / "cut", GAME, skip_unreadable=True)


def test_older_genius_forms_give_the_same_points():
    older = (
        PROFILE.replace(' lowerbound="2" upperbound="5">', '><range lowerbound="2" upperbound="5"/>')
        .replace('offset="-0.5" slope="0.75"', 'parameter0="-2" parameter1="0.75"')
        .replace("</objective>", '<weight index="0" value="1.0"/></objective>')
    )
    points = read(a_xml=PROFILE, b_xml=older).points
    assert points["A"] == points["B"]


@pytest.mark.slow
def test_negmas_yaml_has_the_utilities_that_negmas_gives_it(tmp_path):
    from negmas.inout import Scenario

    for name, text in {"a": YAML_PROFILE, "b": YAML_PROFILE.replace("0.25", "3")}.items():
        (tmp_path / f"{name}.yml").write_text(f"name: {name}\n{text}")
    (tmp_path / "bike.yml").write_text(YAML_ISSUES)
    (tmp_path / "_info.yaml").write_text("title: A bike\n")
    Scenario.load(tmp_path).to_yaml(tmp_path.with_name("saved_again"))
    for folder in (tmp_path, tmp_path.with_name("saved_again")):
        theirs, ours = Scenario.load(folder), read_scenario_setting(folder, GAME)
        for seat, ufun in zip("AB", theirs.ufuns, strict=True):
            assert ours["reserve"][seat] == ufun.reserved_value
            for outcome in theirs.outcome_space.enumerate():
                deal = dict(zip(ours["issues"], map(str, outcome), strict=True))
                assert worth(ours["points"][seat], deal) == pytest.approx(ufun(outcome))


def test_negmas_yaml_may_be_discounted_or_have_no_reserve():
    discounted = "type: ExpDiscountedUFun\ndiscount: 0.5\nfactor: relative_time\nufun:\n"
    discounted += textwrap.indent(YAML_PROFILE, "  ")
    eager = YAML_PROFILE.replace("value: 0.2", "value: -.inf").replace("bias: 0.5", "bias: -9")
    scenario = read(a_yml=discounted, b_yaml=eager, bike_yml=YAML_ISSUES)
    assert scenario.discount == {"A": 0.5, "B": 1}
    assert scenario.reserve == {"A": 0.2, "B": min_worth(scenario.points["B"])}
    with pytest.raises(ValueError, match="write factor: relative_time"):
        read(a_yml=discounted.replace("relative_time", "step"), b_yaml=eager, bike_yml=YAML_ISSUES)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("LinearAdditiveUtility", "os.HyperRectangleUtility", "only additive"),
        ("value: 0.2", "value: !!python/object/apply:os.getpid []", "could not determine a constructor"),
        ("AffineFun", "LambdaFun", "'days' is valued by a LambdaFun"),
        ("without: 0", "none: 0", "lacks the value 'without'"),
        ("[0.25, ", "[", "one entry for each issue"),
        ("ContiguousIssue", "ContinuousIssue", "'days' is a ContinuousIssue"),
        ("[1, 3]", "[1, 10000000000000000000000]", "1 to 5,000 values"),
        ("OutcomeSpace", "", "needs the file of its issues"),
    ],
)
def test_negmas_yaml_that_cannot_be_played_is_refused_with_the_cause(old, new, reason):
    with pytest.raises(ValueError, match=reason):
        read(a_yml=YAML_PROFILE, b_yml=YAML_PROFILE.replace(old, new), c_yml=YAML_ISSUES.replace(old, new))
