import hashlib
import os
import stat
import sys
import zipfile

import pytest

from parley_arena.entrants.submissions.batch import names_of, submissions_in
from parley_arena.entrants.submissions.entry import ENTRY_FILES, ENTRY_MB, unpack, unpack_files
from parley_protocol.errors import Refusal
from tests.entries.support import AGREEABLE, AGREEABLE_JS, write, zipped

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
        (lambda: zipped({}), "holds nothing"),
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


@pytest.mark.parametrize(
    ("filenames", "expected"),
    [
        (
            ["li_12_801_bot-1.py", "li_12_802_util-2.py", "li_12_803_README.txt", "ng_LATE_13_804_bot.py"],
            {"li_12": ["README.txt", "bot.py", "util.py"], "ng_LATE_13_804_bot": ["ng_LATE_13_804_bot.py"]},
        ),
        (
            ["Bo Li_7_assignsubmission_file_bot.py", "Bo Li_7_assignsubmission_file_my_util.py", "mine.py"],
            {"Bo Li_7": ["bot.py", "my_util.py"], "mine": ["mine.py"]},
        ),
        (
            ["HW_li_attempt_2026-10-01-09-00-00.txt", "HW_li_attempt_2026-10-01-09-00-00_plan.txt"],
            {"HW_li_attempt_2026-10-01-09-00-00": ["plan.txt"]},
        ),
        (
            ["v_1_1_a.py", "v_1_2_b.py", "c.py", "d.py"],
            {"c": ["c.py"], "d": ["d.py"], "v_1_1_a": ["v_1_1_a.py"], "v_1_2_b": ["v_1_2_b.py"]},
        ),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "no platform"],
)
@pytest.mark.parametrize("source", ["class", "class.zip"])
def test_an_authors_files_in_a_flat_download_are_one_entry(tmp_path, source, filenames, expected):
    write(tmp_path / "class", files := dict.fromkeys(filenames, AGREEABLE))
    submissions = submissions_in(write(tmp_path, {"class.zip": zipped(files)}) / source)
    found = {
        name: sorted(os.listdir(unpack_files(each.files, tmp_path / name).folder))  # noqa: PTH208
        for name, each in zip(names_of(submissions), submissions, strict=True)
    }
    assert found == expected
