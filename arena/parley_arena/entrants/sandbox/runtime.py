"""The Python that entries run on, and the files that it needs."""

import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from parley_arena.entrants.sandbox.program import PYTHON_HOST
from parley_protocol.errors import Refusal

_ANSWER_SECONDS = 120
# Not the whole prefix, since a virtual environment may have been made in a folder that holds other things.
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "share", "pyvenv.cfg")
# Importing the host also compiles it, which no sandbox could save.
_DESCRIBE_YOURSELF = f"""
import importlib.metadata, json, sys, {PYTHON_HOST}
packages = [sys.modules[n].__path__[0] for n in sys.modules if n.startswith("parley_") and "." not in n]
print(json.dumps(dict(
    executable=sys.executable, prefixes=[sys.prefix, sys.base_prefix], import_path=sys.path,
    packages=packages, parley=importlib.metadata.version("parley-arena"),
)))
"""


class Python(Struct, frozen=True):
    executable: str
    prefixes: list[str]
    import_path: list[str]
    packages: list[str]
    """Parley's own, which an editable install may keep anywhere."""
    parley: str

    @property
    def files(self) -> list[Path]:
        parts = [Path(prefix, part) for prefix in self.prefixes for part in _PARTS_OF_A_PREFIX]
        return [*parts, *map(Path, self.import_path + self.packages), Path(self.executable)]


def find_python(command: str) -> Python:
    """`command` is an interpreter's name or path, or the folder of a virtual environment."""
    inside = os.pathsep.join(str(Path(command, folder)) for folder in ("bin", "Scripts"))
    if not (executable := shutil.which(command) or shutil.which("python", path=inside)):
        raise Refusal("not_found", f"there is no Python at {command}")
    try:
        asked = [executable, "-P", "-c", _DESCRIBE_YOURSELF]
        answer = subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS)
        python = msgspec.json.decode(answer.stdout.strip().rpartition(b"\n")[2], type=Python)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refusal("bad_setting", f"{command} can't be run: {error}") from None
    except msgspec.DecodeError:
        said = answer.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(
            "bad_setting", f"{command} must be Python 3.11 or later with Parley installed; it said: {said}"
        ) from None
    if python.parley != (ours := version("parley-arena")):
        raise Refusal("bad_setting", f"{command} has Parley {python.parley}; install {ours} there, as here")
    return python
