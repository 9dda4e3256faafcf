"""The installed Parley as a wheel, so that entrants can install the very version that their host runs."""

import base64
import csv
import hashlib
import os
import subprocess
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution, version
from importlib.util import find_spec
from io import BytesIO, StringIO
from pathlib import Path

from parley_protocol.errors import Refusal

_DISTRIBUTION = "parley-arena"
_PACKAGES = ("arena", "bots", "cli", "games", "protocol", "sdk", "server")
_WHEEL = "Wheel-Version: 1.0\nGenerator: parley\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def wheel_name() -> str:
    return f"parley_arena-{version(_DISTRIBUTION)}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    installed, info = distribution(_DISTRIBUTION), f"parley_arena-{version(_DISTRIBUTION)}.dist-info"
    files = dict(_package_files()) | {f"{info}/WHEEL": _WHEEL.encode()}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = StringIO()
    csv.writer(record).writerows((name, _digest(data), len(data)) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record.getvalue()}{info}/RECORD,,\r\n".encode()
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _package_files() -> Iterator[tuple[str, bytes]]:
    for package in _PACKAGES:
        spec = find_spec(f"parley_{package}")
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for name in _shipped_in(folder):
            if (folder / name).is_file():
                yield f"{folder.name}/{name}", (folder / name).read_bytes()


def _shipped_in(folder: Path) -> list[str]:
    """Never a listing of the folder, which may also hold files of the host's own."""
    recorded = (file for file in distribution(_DISTRIBUTION).files or () if file.hash)
    if names := ["/".join(file.parts[1:]) for file in recorded if file.parts[0] == folder.name]:
        return names
    # After `pip install -e`, the installer has recorded none, and the clone's own list stands in.
    try:
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=folder, capture_output=True).stdout
    except OSError:
        listed = b""
    if not listed:
        raise Refusal(
            "not_found", "this server has no list of its files: its host must install it without -e"
        )
    return os.fsdecode(listed).rstrip("\0").split("\0")


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
