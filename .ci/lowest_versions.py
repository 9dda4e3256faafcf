"""Print pip constraints that hold each dependency to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

for requirement in tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
    if bound := re.match(r"([\w.-]+)[^;]*?>=([\d.]+)", requirement):
        print(f"{bound[1]}=={bound[2]}")
