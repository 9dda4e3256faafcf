"""Telling which of an entry's files is its bot, without running any."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from parley_arena.entrants.sandbox.program import JAVASCRIPT
from parley_arena.entrants.submissions.files import File
from parley_arena.entrants.submissions.notebooks import NOTEBOOK, as_script
from parley_protocol.errors import Refusal

EXECUTABLE = "run"
PROMPT = ".txt"
PACKAGE = "__init__.py"
_SCRIPTS = (".py", *JAVASCRIPT)
USUAL_NAMES = (EXECUTABLE, *(f"bot{suffix}" for suffix in _SCRIPTS))

_NOT_A_BOT = re.compile(r"test_.*|.*[._]test|conftest|setup|__init__|readme|requirements|licen[cs]e", re.I)
_DEFINES_A_BOT = re.compile(
    rb"\bdef (move|bot)\(|\bdef \w{1,99}\(\s{0,99}view\b|^bot ?=|^class \w{1,99}\([\w.]{0,99}Negotiator"
    rb"|\bexport\b|\bmodule\.exports\b|\breturn (accept\(|propose\(|\{.action.:)",
    re.MULTILINE,
)
_SETS_MAIN_AGENT = re.compile(rb"^[^#\n]*\bMAIN_AGENT\b", re.MULTILINE)
_LONGEST_PACKAGE_FILE = 1 << 20
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".md", ".html")
_NAMED_AT_MOST = 5


def main_file(files: Sequence[File]) -> File:
    """Raises `Refusal` unless there is exactly one. A notebook comes back as a script, not among `files`."""
    top = [file for file in files if len(file.path.parts) == 1]
    scripts = [file for file in top if file.path.suffix.lower() in _SCRIPTS]
    prompts = [file for file in top if file.path.suffix.lower() == PROMPT]
    candidates = (
        [file for file in top if file.path.name == EXECUTABLE]
        or [file for file in scripts if file.path.stem.lower() == "bot"]
        or [file for file in files if len(file.path.parts) <= 2 and names_its_agent(file)]
        or _in_notebooks(top, scripts)
        or _likely_bots(scripts)
        # Beside any other file, a text is more likely a note than a strategy.
        or (_without_extras(prompts) if len(prompts) == len(files) else [])
    )
    if len(candidates) == 1:
        if is_code_saved_as_text(path := candidates[0].path):
            raise Refusal("bad_file", f"{path} would be played as a strategy prompt; rename it {path.stem}")
        return candidates[0]
    if candidates:
        raise Refusal("bad_file", f"its bot could be {_listed(candidates)}; name just one of them bot")
    if buried := [file for file in files if file.path.name in USUAL_NAMES]:
        raise Refusal("bad_file", f"its bot must be at its top, not in a subfolder: {_listed(buried)}")
    held = f"{_listed(files)}, and no bot" if files else "no files"
    wanted = "a .py, .ipynb, .js or .txt file, or a folder with bot.py, bot.js or an executable called run"
    raise Refusal("bad_file", f"it holds {held}: hand in {wanted}")


def names_its_agent(file: File) -> bool:
    """Whether it opens a package as the Automated Negotiation League wants it."""
    is_readable = file.is_plain and file.size <= _LONGEST_PACKAGE_FILE
    return file.path.name == PACKAGE and is_readable and bool(_SETS_MAIN_AGENT.search(file.read()))


def is_code_saved_as_text(path: PurePath) -> bool:
    """Notepad adds .txt to a name, and Windows then hides it."""
    return path.name.lower().endswith(tuple(suffix + PROMPT for suffix in _SCRIPTS))


def is_document(path: PurePath) -> bool:
    """A report or a read-me, which is handed in with a bot and is no part of it."""
    suffix = path.suffix.lower()
    return suffix in _DOCUMENTS or (suffix in (PROMPT, "") and bool(_NOT_A_BOT.fullmatch(path.stem)))


def is_extra(path: PurePath) -> bool:
    return is_document(path) or path.name == "package.json" or bool(_NOT_A_BOT.fullmatch(path.stem))


def _in_notebooks(top: list[File], scripts: list[File]) -> list[File]:
    """A notebook beside a script that has a bot is more likely an analysis of it."""
    notebooks = [as_script(file) for file in top if file.path.suffix.lower() == NOTEBOOK]
    if named := [file for file in notebooks if file.path.stem.lower() == "bot"]:
        return named
    if not notebooks or any(_DEFINES_A_BOT.search(file.read()) for file in _without_extras(scripts)):
        return []
    return [file for file in notebooks if _DEFINES_A_BOT.search(file.read())] or (
        [] if scripts else notebooks
    )


def _likely_bots(scripts: list[File]) -> list[File]:
    if len(scripts) < 2 or len(scripts := _without_extras(scripts)) < 2:
        return scripts
    sources = {file: source for file in scripts if _DEFINES_A_BOT.search(source := file.read())}
    # A helper may take the view too, but it is the bot that imports the helper.
    imported = {name.decode() for source in sources.values() for name in _imports(source)}
    return [file for file in sources if file.path.stem not in imported] or scripts


def _imports(source: bytes) -> list[bytes]:
    return re.findall(rb"""\b(?:import |from |require\()(?:["']\./)?([\w-]+)""", source)


def _without_extras(files: list[File]) -> list[File]:
    return [file for file in files if not _NOT_A_BOT.fullmatch(file.path.stem)]


def _listed(files: Sequence[File]) -> str:
    names = [str(file.path) for file in files[:_NAMED_AT_MOST]]
    return ", ".join(names) + (f" and {len(files) - len(names):,} more" if files[len(names) :] else "")
