"""Whatever file a report is made from, it has nothing private of an entry that was handed in."""

import json
from pathlib import Path

import pytest

NOTING = """
def bot(view, turn):
    turn.note = "the plan of {}"
    return {{"action": "reject"}}
"""


@pytest.mark.slow
def test_a_report_on_printed_results_or_a_saved_run_has_no_handed_in_notes(parley):
    Path("class").mkdir()
    Path("class/ada.py").write_text(NOTING.format("a student"))
    Path("mine.py").write_text(NOTING.format("the host"))
    printed = parley("test mine.py --against class -n 2 --allow-unsandboxed --json --save saved.json")
    Path("printed.json").write_text(printed)
    for file in ("printed.json", "saved.json"):
        assert "the plan of a student" in Path(file).read_text("utf-8")
        parley(f"report {file} --force")
        page = Path("report.html").read_text("utf-8")
        assert "the plan of a student" not in page and "the plan of the host" in page

    # The first release said only that some entries were handed in.
    earlier = {key: value for key, value in json.loads(printed).items() if key != "handed_in"}
    Path("printed.json").write_text(json.dumps(earlier))
    parley("report printed.json --force")
    assert "the plan of" not in Path("report.html").read_text("utf-8")
