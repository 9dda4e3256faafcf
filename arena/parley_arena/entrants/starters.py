"""Writing a new bot from the files that its game offers as a start."""

from pathlib import Path
from typing import Literal

from parley_protocol.errors import Refusal
from parley_protocol.plugins import Plugins

Language = Literal["python", "javascript"]

_TEMPLATE = ".in"


def write_starter(folder: Path, game: str, language: Language) -> list[Path]:
    """Returns the files that it wrote. It overwrites none."""
    templates = _templates(game, language)
    if not templates:
        others = ", ".join(name for name in Plugins().games.working() if _templates(name, language))
        raise Refusal("not_found", f"{game} has no {language} bot to start from; these have: {others}")
    files = {folder / template.stem: template for template in templates}
    if taken := [file.name for file in files if file.exists()]:
        raise Refusal("conflict", f"{folder} already has {' and '.join(taken)}; choose another name")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, template in files.items():
            file.write_text(template.read_text("utf-8").replace("{{game}}", game), "utf-8")
    except OSError as error:
        raise Refusal("bad_file", f"can't write to {folder}: {error.strerror}") from None
    return list(files)


def _templates(game: str, language: Language) -> list[Path]:
    starter = Plugins().games.load(game).game.starter
    return sorted((starter / language).glob(f"*{_TEMPLATE}")) if starter else []
