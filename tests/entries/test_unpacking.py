import csv
import hashlib
import json
import os
import stat
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest

from parley_arena.entrants.submissions.batch import names_of, submissions_in
from parley_arena.entrants.submissions.entry import ENTRY_FILES, ENTRY_MB, unpack, unpack_files
from parley_arena.entrants.submissions.files import Author
from parley_arena.entrants.submissions.platforms import with_authors
from parley_protocol.errors import Refusal
from parley_server.accounts.roster_file import is_from_canvas
from tests.entries.support import AGREEABLE, AGREEABLE_JS, write, zipped

MAIN = "from .a import bot as MAIN_AGENT\n"
HELPER = "def total(view):\n    return 1\n"


def unpacked(tmp_path, name, content):
    return unpack(write(tmp_path, {name: content}) / name, tmp_path / "out")


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("files", "main", "kind"),
    [
        ({"Ana Pérez.py": AGREEABLE}, "Ana Pérez.py", "python"),
        ({"random.py": AGREEABLE}, "bot.py", "python"),
        ({"v1.2.PY": AGREEABLE}, "bot.py", "python"),
        ({"a/b/bot.py": AGREEABLE, "a/b/old.py": AGREEABLE, "__MACOSX/a/._bot.py": "x"}, "bot.py", "python"),
        (
            {"agent.py": "import util\n" + AGREEABLE, "util.py": HELPER, "test_it.py": HELPER},
            "agent.py",
            "python",
        ),
        ({"agent.py": AGREEABLE, "plot.py": "print(1)", "notes.txt": "hi"}, "agent.py", "python"),
        (
            {"a.py": "import util\n" + AGREEABLE.replace("bot(view)", "go(v)"), "util.py": HELPER},
            "a.py",
            "python",
        ),
        ({"inner.zip": zipped({"w/bot.js": AGREEABLE_JS})}, "bot.js", "javascript"),
        ({"run": "#!/bin/sh", "bot.py": AGREEABLE}, "run", "executable"),
        ({"w\\bot.py": AGREEABLE, "w\\env\\pyvenv.cfg": "", link("w/env/python"): "x"}, "bot.py", "python"),
        ({"code.zip": zipped({"bot.py": AGREEABLE}), "report.pdf": "x"}, "bot.py", "python"),
        ({"src/bot.py": AGREEABLE, "README.txt": "See src.", "LICENSE": ""}, "bot.py", "python"),
        ({"firm.txt": "Be firm."}, "firm.txt", "prompt"),
    ],
)
def test_the_bot_is_found(tmp_path, files, main, kind):
    entry = unpacked(tmp_path, "entry.zip", zipped(files))
    assert (entry.main, entry.kind) == (main, kind)
    assert (entry.folder / main).is_file()


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (lambda: zipped({"../bot.py": AGREEABLE}), "leads out of it"),
        (lambda: zipped({"/bot.py": AGREEABLE}), "leads out of it"),
        (lambda: zipped({"a\\..\\..\\bot.py": AGREEABLE}), "leads out of it"),
        (lambda: zipped({"C:/bot.py": AGREEABLE}), "leads out of it"),
        (lambda: zipped({"bot.py": AGREEABLE, link("data"): "elsewhere"}), "data is a link"),
        (lambda: zipped({"bot.py": bytes((ENTRY_MB << 20) + 1)}), "larger than 50 MB"),
        (lambda: zipped({f"{n}.py": "" for n in range(ENTRY_FILES + 1)}), "more than 2,000 files"),
        (lambda: zipped({"a/" * 40 + "bot.py": ""}), "more than 32 deep"),
        (lambda: zipped({"bot.py": AGREEABLE}, zipfile.ZIP_BZIP2), "zip it with Deflate"),
        (lambda: zipped({"bot.py": AGREEABLE}, zipfile.ZIP_STORED).replace(b"accept", b"reject"), "damaged"),
        (lambda: zipped({"bot.py": AGREEABLE})[:-9], "can't be read as a zip"),
        (lambda: zipped({"bot.py": "", "a": "", "a/b": ""}), "holds a/b twice"),
        (lambda: zipped({"one.py": AGREEABLE, "two.py": AGREEABLE}), "could be one.py, two.py"),
        (lambda: zipped({"essay.pdf": "", "notes.txt": ""}), "holds essay.pdf, notes.txt, and no bot"),
        (lambda: zipped({"src/bot.py": AGREEABLE, "weights.txt": "1"}), "not in a subfolder: src/bot.py"),
        (lambda: zipped({"bot.py.txt": AGREEABLE}), "as a strategy prompt; rename it bot.py"),
        (lambda: zipped({}), "holds no files"),
    ],
)
def test_what_is_unsafe_or_unclear_is_refused(tmp_path, archive, cause):
    with pytest.raises(Refusal, match=cause):
        unpacked(tmp_path, "entry.zip", archive())
    assert {path.name for path in tmp_path.iterdir()} <= {"entry.zip", "out"}


def test_a_link_in_a_folder_is_refused(tmp_path):
    write(tmp_path, {"ada/bot.py": AGREEABLE, "bo/helpers.py": HELPER})
    (tmp_path / "ada/theirs").symlink_to(tmp_path / "bo")
    with pytest.raises(Refusal, match="theirs is a link"):
        unpack(tmp_path / "ada", tmp_path / "out")


@pytest.mark.parametrize("stored", ["é".encode(), "e\u0301".encode(), "é".encode("cp437")])
def test_accents_survive_a_zip_that_does_not_name_its_encoding(tmp_path, stored):
    blank = b"#" * len(stored)
    archive = zipped({f"caf{blank.decode()}.py": AGREEABLE}, zipfile.ZIP_STORED).replace(blank, stored)
    assert unpacked(tmp_path, "entry.zip", archive).main == "café.py"


def test_the_hash_is_of_what_was_handed_in(tmp_path):
    files = {"bot.py": AGREEABLE, "helpers.py": HELPER}
    loose = unpack(write(tmp_path / "ada", files | {".env": "KEY=1"}), tmp_path / "loose")
    lines = "".join(f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in files.items())
    assert loose.sha256 == hashlib.sha256(lines.encode()).hexdigest()
    archive = zipped(files)
    assert unpacked(tmp_path / "a", "a.zip", archive).sha256 == hashlib.sha256(archive).hexdigest()
    assert sorted(path.name for path in loose.folder.iterdir()) == ["bot.py", "helpers.py"]
    assert unpacked(tmp_path, "c.py", AGREEABLE).sha256 == hashlib.sha256(AGREEABLE.encode()).hexdigest()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep names in Unicode")
def test_a_name_that_is_not_unicode_is_made_so(tmp_path):
    assert unpacked(tmp_path, os.fsdecode(b"Jos\xe9.py"), AGREEABLE).main == "Jos\ufffd.py"


def test_a_class_is_divided_by_name_and_nothing_is_dropped(tmp_path):
    files = {
        "ada.py": "",
        "ada.zip": "",
        "j.smith/bot.py": "",
        "Bo.js": "",
        "out/grades.csv": "",
        ".git/x": "",
    }
    folder = write(tmp_path / "downloads/class", files)
    assert names_of(submissions_in(folder.parent, [folder / "out"])) == ["ada.py", "ada.zip", "Bo", "j.smith"]


UUID = "0a1b2c3d-1111-2222-3333-444455556666"
METADATA = "submission_7:\n  :submitters:\n  - {':name': Bo Li, ':sid': 007}\n  :score: !ruby/object:X 1\n"
# Each download's files, and then by entry its id and its files.
DOWNLOADS = {
    "Canvas": (
        f"li_12_801_bot-1.py li_12_802_util-{UUID}.py li_12_803_part-1.csv li_12_804_part-2.csv "
        "li_LATE_13_805_run-3 team_2_114_806_2026_bot.py ng_15_text.html".split(),
        {
            "li 12": "12 bot.py part-1.csv part-2.csv util.py",
            "li 13": "13 run",
            "ng": "15",
            "team_2": "114 2026_bot.py",
        },
    ),
    "anonymous": (
        ["anon_aB1_7_bot.py", "anon_aB1_8_my_util.py", "LATE_anon_12345_9_bot-1.py"],
        {"anon_aB1": "aB1 bot.py my_util.py", "anon_12345": "12345 bot.py"},
    ),
    "Moodle": (
        [
            *(f"Bo Li_7_assignsubmission_{end}" for end in ("file_plan.txt", "onlinetext_onlinetext.html")),
            *(f"Al Ng_8_assignsubmission_{end}" for end in ("file_/bot.py", "onlinetext_/onlinetext.html")),
            "mine.py",
        ],
        {"Bo Li": "7 plan.txt", "Al Ng": "8 bot.py", "mine": "None mine.py"},
    ),
    "Blackboard": (
        {
            "HW_1_b_li_attempt_2026-10-01-09-00-00_old.py": "",
            "HW_1_b_li_attempt_2026-10-02-08-00-00.txt": "Name: Bo Li (b_li)\n",
            "HW_1_b_li_attempt_2026-10-02-08-00-00_new.py": "",
            "HW_1_c_li_attempt_2026-10-01-09-00-00_bot.py": "",
        },
        {"Bo Li": "b_li new.py", "c_li": "c_li bot.py"},
    ),
    "Brightspace": (
        [
            "1-9 - Bo Li - Oct 9, 2026 1130 PM - old.py",
            "1-9 - Bo Li - Oct 10, 2026 915 PM - new - final.py",
            "1-9 - Bo Li - Oct 10, 2026 1015 AM - older.py",
            "2-9 - Al Ng - 10 October, 2026 0915/bot.py",
            *(f"3-9 - Cy - {day} 0915 - bot.py" for day in ("01-02-2026", "02-01-2026")),
            "index.html",
        ],
        {"Bo Li": "1 new - final.py", "Al Ng": "2 bot.py", "Cy": "3"},
    ),
    "Gradescope": (
        {"x/submission_metadata.yml": METADATA, "x/submission_7/bot.py": "", "x/submission_8/bot.py": ""},
        {"Bo Li": "007 bot.py", "submission_8": "submission_8 bot.py"},
    ),
    "no platform": (
        ["v_1_1_a.py", "c.py"],
        {"c": "None c.py", "v_1_1_a": "None v_1_1_a.py"},
    ),
}


@pytest.mark.parametrize("platform", DOWNLOADS)
@pytest.mark.parametrize("source", ["class", "class.zip"])
def test_an_authors_last_attempt_is_one_entry_with_its_own_filenames(tmp_path, source, platform):
    files, expected = DOWNLOADS[platform]
    write(tmp_path / "class", files := files if isinstance(files, dict) else dict.fromkeys(files, ""))
    submissions = submissions_in(write(tmp_path, {"class.zip": zipped(files)}) / source)
    found = {}
    for name, each in zip(names_of(submissions), submissions, strict=True):
        with suppress(Refusal):
            unpack_files(each.files, tmp_path / name)
        unpacked_names = sorted(path.name for path in (tmp_path / name).glob("*"))
        found[name] = " ".join([str(each.author and each.author.id), *unpacked_names])
    assert found == expected


def test_two_canvas_downloads_in_one_folder_never_play_the_older_bot(tmp_path):
    files = [
        "al_12_1_bot.py",
        "al_12_9_bot-1.py",
        "bo_13_2_bot.py",
        "bo_13_3_report.pdf",
        "bo_13_8_report-1.pdf",
    ]
    al, bo = submissions_in(write(tmp_path / "class", dict.fromkeys(files, AGREEABLE)))
    with pytest.raises(Refusal, match=r"bot\.py and bot-1\.py"):
        unpack_files(al.files, tmp_path / "al")
    assert unpack_files(bo.files, tmp_path / "bo").main == "bot.py"


@pytest.mark.parametrize("platform", ["Moodle", "Canvas, anonymously"])
def test_an_id_that_is_not_a_canvas_users_is_never_offered_to_canvas(platform):
    grades = with_authors([["name", "mean"], ["al", 1], ["linear", 0]], {"al": Author("Al", "7", platform)})
    assert grades == [["name", "student", "id", "mean"], ["al", "Al", "7", 1], ["linear", None, None, 0]]


def notebook(*cells):
    return json.dumps(
        {
            "cells": [
                {"cell_type": "markdown", "source": "Prose"},
                *({"cell_type": "code", "source": c} for c in cells),
            ]
        }
    )


def test_a_cell_of_no_known_type_is_not_passed_over(tmp_path):
    with pytest.raises(Refusal, match="cell_type"):
        unpacked(tmp_path, "bot.ipynb", notebook(AGREEABLE).replace('"code"', '"Code"'))


def test_a_notebook_is_its_code_cells_without_magics(tmp_path):
    cells = [
        ["%pip install x\n", "if True:\n", "    !ls\n", "len?\n", "%time a = 1"],
        "%%bash\nrm x",
        "%%capture\nb = (7\n%a)",
        "c = '''\n%s\n!b'''\n%matplotlib inline",
    ]
    entry, names = unpacked(tmp_path, "My bot.ipynb", notebook(*cells)), {}
    exec((entry.folder / entry.main).read_text(), names)
    assert (entry.main, names["a"], names["b"], names["c"]) == ("My bot.py", 1, 0, "\n%s\n!b")


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"work.ipynb": notebook(AGREEABLE), "plots.ipynb": notebook("1"), "util.py": "x = 1"}, "work.py"),
        ({"work.ipynb": "damaged", "agent.py": AGREEABLE}, "agent.py"),
        (
            {"w/team/__init__.py": MAIN, "w/team/a.py": AGREEABLE, "w/team/b.py": AGREEABLE},
            "team/__init__.py",
        ),
        ({"setup.py": "", "team/__init__.py": MAIN, "team/a.py": AGREEABLE}, "team/__init__.py"),
        ({"__init__.py": MAIN, "a.py": AGREEABLE}, "__init__.py"),
        ({"__init__.py": f"# {MAIN}", "a.py": AGREEABLE}, "a.py"),
    ],
)
def test_the_bot_is_found_in_a_notebook_or_a_package(tmp_path, files, main):
    entry = unpacked(tmp_path, "entry.zip", zipped(files))
    assert entry.main == main and (entry.folder / main).is_file()


@pytest.mark.slow
def test_a_download_with_a_package_and_a_notebook_is_graded_by_student_and_id(tmp_path):
    package = {"team/__init__.py": MAIN, "team/a.py": "from team import b\n" + AGREEABLE, "team/b.py": ""}
    files = {
        "bo_71717_1_team-1.zip": zipped(package),
        "al_12_2_x.ipynb": notebook(AGREEABLE),
        "cy_13_text.html": "",
    }
    write(tmp_path, {"class.zip": zipped(files)})
    command = [
        sys.executable,
        "-m",
        "parley_cli",
        "run",
        "class.zip",
        "-n2",
        "--out=out",
        "--allow-unsandboxed",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    rows = csv.DictReader((tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines())
    assert is_from_canvas(rows.fieldnames) and rows.fieldnames[2:4] == ["Section", "name"]
    assert [(row["Student"], row["ID"], row["status"], row["faults"]) for row in rows] == [
        ("al", "12", "played", "0"),
        ("bo", "71717", "played", "0"),
        ("cy", "13", "left out", ""),
    ]
    assert '"71717"' not in (tmp_path / "out/export.jsonl").read_text()
