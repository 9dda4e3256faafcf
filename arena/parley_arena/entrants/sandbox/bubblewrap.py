"""Keeping a program that was handed in away from the host and from its rivals, with bubblewrap."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from parley_arena.entrants.sandbox.program import JAVASCRIPT_HOST, PYTHON_HOST, Limits, find_node
from parley_arena.entrants.sandbox.runtime import find_python
from parley_protocol.errors import Refusal

UNCONFINED = "can read and change all that you can, each other's files included, and can use the network"
"""What entries can do as plain processes."""

_HOW_TO_GET_ONE = (
    "It takes Linux and bubblewrap 0.8 or later (apt install bubblewrap). Ubuntu 22.04's is too old, and "
    "conda-forge has a newer one. On Ubuntu 24.04, AppArmor blocks it until you run: "
    "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
)
_ENTRY = "/entry"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_NAMESPACES = ("--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try")
_NOBODY = 65534
_USERS = Path(__file__).with_name("passwd")
_NEEDED_BY_WINDOWS = ("SYSTEMROOT", "PATHEXT")
_HEAP_SHARE = 0.7
_OPEN_FILES = 256
_TRIAL_SECONDS = 120


class Sandbox:
    problem: str | None = None
    """Why bubblewrap doesn't work here. Programs then run as plain processes."""

    def __init__(
        self, python: str | None = None, limits: Limits | None = None, private: Iterable[Path] = ()
    ) -> None:
        """`private` are folders to hide even within the runtime's. Raises `Refusal` if `python` won't do."""
        self.python = find_python(python or sys.executable)
        self.limits = limits or Limits()
        node = find_node()
        self._programs = [Path(self.python.executable), *filter(None, [node])]
        runtime = [*map(Path, _SYSTEM), *Path("/etc").glob("java*"), *self.python.files]
        runtime += [node, JAVASCRIPT_HOST] if node else []
        self._mounts = _mounts(runtime, [*private, Path.cwd(), Path.home(), Path(tempfile.gettempdir())])
        self.problem = self._try()

    def require(self, allow_unsandboxed: bool) -> None:
        """Raises `Refusal` if there is no sandbox, unless the user has allowed that."""
        if self.problem and not allow_unsandboxed:
            raise Refusal(
                "forbidden",
                f"code that was handed in needs a sandbox, and {self.problem}. Without one it {UNCONFINED}. "
                f"{_HOW_TO_GET_ONE}. Or pass --allow-unsandboxed, if you trust every author",
            )

    def command(self, command: list[str], folder: Path) -> list[str]:
        """The command that runs `command` in `folder`, within the limits."""
        if self.problem is None:
            return self._confined(command, folder)
        return [*self._limited(), *command] if shutil.which("prlimit") else command

    def environment(self) -> dict[str, str]:
        """None of the host's, which holds its keys."""
        rest_of_path = os.get_exec_path() if self.problem else _SYSTEM_PATH
        home = tempfile.gettempdir() if self.problem else "/tmp"
        heap_mb = round(self.limits.memory_mb * _HEAP_SHARE)
        return {
            **{name: os.environ[name] for name in _NEEDED_BY_WINDOWS if name in os.environ},
            "PATH": os.pathsep.join([*(str(each.parent) for each in self._programs), *rest_of_path]),
            **dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), home),
            **dict.fromkeys(("USER", "USERNAME"), "nobody"),
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(self.python.import_path),
            "PYTHONUTF8": "1",
            # The order of a set is then the same in every run.
            "PYTHONHASHSEED": "0",
            # A thread for each CPU would use up an entry's threads and memory on a large machine.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            # Java and Node size their heaps from the machine's memory, and would outgrow the entry's.
            "JAVA_TOOL_OPTIONS": f"-Xms8m -Xmx{heap_mb}m -XX:ActiveProcessorCount=1",
            "NODE_OPTIONS": f"--max-old-space-size={heap_mb}",
        }

    def _confined(self, command: list[str], folder: Path) -> list[str]:
        scratch = ("--perms", "1777", "--size", str(self.limits.scratch_mb << 20), "--tmpfs")
        is_root = os.geteuid() == 0
        return [
            *(shutil.which("bwrap") or "bwrap", "--die-with-parent", *_NAMESPACES, "--cap-drop", "ALL"),
            *(("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID") if is_root else ("--unshare-user",)),
            *("--proc", "/proc", "--dev", "/dev", *scratch, "/dev/shm", *scratch, "/tmp", *self._mounts),
            *("--perms", "0755", "--dir", "/etc", "--ro-bind", str(_USERS), "/etc/passwd"),
            *("--ro-bind", str(folder), _ENTRY, "--chdir", _ENTRY),
            *("--remount-ro", "/dev", "--remount-ro", "/"),
            # If the machine runs out of memory, the kernel ends an entry and not the referee.
            *("choom", "-n", "1000", "--"),
            # No limit on processes binds root.
            *(("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups") if is_root else ()),
            # In a namespace that maps no user, its processes are counted apart, and it can make no other.
            *("unshare", "--user"),
            *self._limited(f"--nproc={self.limits.threads}"),
            *command,
        ]

    def _limited(self, *more: str) -> list[str]:
        # Not the address space, of which JavaScript and Java reserve far more than they use.
        memory, file_size = self.limits.memory_mb << 20, self.limits.scratch_mb << 20
        limits = (f"--data={memory}", f"--fsize={file_size}", f"--nofile={_OPEN_FILES}", "--core=0")
        return ["prlimit", *limits, *more, "--"]

    def _try(self) -> str | None:
        if sys.platform != "linux":
            return "bubblewrap needs Linux"
        if not shutil.which("bwrap"):
            return "bubblewrap is not installed"
        command = self._confined(
            [self.python.executable, "-c", f"import {PYTHON_HOST}"], Path(__file__).parent
        )
        trial = subprocess.run(
            command,
            env=self.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TRIAL_SECONDS,
        )
        said = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return f"bubblewrap does not work here: {said}" if trial.returncode else None


def _mounts(runtime: Iterable[Path], private: Iterable[Path]) -> list[str]:
    """Outer folders first, so that the innermost rule for a path is the one that holds."""
    present = [path.absolute() for path in runtime if path.exists()]
    wanted, links = (
        {path.resolve() for path in present},
        {link for path in present for link in _links_to(path)},
    )
    hidden = {path.resolve() for path in private if path.is_dir()}
    shown: dict[Path, bool] = {}
    arguments: list[str] = []
    for path in sorted(wanted | links | hidden):
        is_shown = path not in hidden
        if is_shown != next((shown[parent] for parent in path.parents if parent in shown), False):
            shown[path] = is_shown
            if path in links:
                arguments += ["--dir", str(path.parent), "--symlink", str(path.readlink()), str(path)]
            elif is_shown:
                # Bubblewrap would make the folders on the way with no access for other users.
                arguments += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
            else:
                arguments += ["--size", "4096", "--tmpfs", str(path)]
    return arguments


def _links_to(path: Path) -> Iterator[Path]:
    """Every link that is followed on the way to a file, in its folders or in its own name."""
    for step in (path, *path.parents):
        if step.is_symlink():
            yield (link := step.parent.resolve() / step.name)
            yield from _links_to(link.parent / link.readlink())
