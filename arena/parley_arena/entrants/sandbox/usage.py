"""What a process and its descendants use, as Linux's /proc tells it."""

import mmap
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

IS_MEASURABLE = Path(f"/proc/self/task/{os.getpid()}/children").exists()

# Places in /proc/PID/stat, counted from the field after the command's name.
_STATE, _CPU_TIMES, _RESIDENT_PAGES = 0, slice(11, 15), 21


@dataclass
class Usage:
    cpu_seconds: float = 0
    queued_seconds: float = 0
    """Spent waiting for a CPU, by the threads that are still there."""
    wants_cpu: bool = False
    """Some thread is running, or waiting for a CPU."""
    threads: int = 0
    resident_bytes: dict[int, int] = field(default_factory=dict)
    """By process."""

    @property
    def memory_bytes(self) -> int:
        """Pages that processes share count once."""
        return sum(_share_of_memory(pid) or size for pid, size in self.resident_bytes.items())

    def exceeds(self, memory_bytes: int) -> bool:
        # The exact figure is slow to learn, so it is asked last.
        return sum(self.resident_bytes.values()) > memory_bytes and self.memory_bytes > memory_bytes


def measure(root: int) -> Usage:
    """Empty where there is no /proc."""
    usage, pids = Usage(), [root] * IS_MEASURABLE
    for pid in pids:
        # Any of them may end meanwhile.
        with suppress(OSError):
            fields = _stat(f"/proc/{pid}")
            usage.cpu_seconds += sum(map(int, fields[_CPU_TIMES])) / os.sysconf("SC_CLK_TCK")
            usage.resident_bytes[pid] = int(fields[_RESIDENT_PAGES]) * mmap.PAGESIZE
            for thread in [entry.path for entry in os.scandir(f"/proc/{pid}/task")]:
                with suppress(OSError):
                    usage.threads += 1
                    pids += map(int, _read(f"{thread}/children").split())
                    usage.wants_cpu = usage.wants_cpu or _stat(thread)[_STATE] == b"R"
                    usage.queued_seconds += int(_read(f"{thread}/schedstat").split()[1]) / 1e9
    return usage


def _stat(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _share_of_memory(pid: int) -> int | None:
    with suppress(OSError):
        if found := re.search(rb"^Pss: +(\d+) kB", _read(f"/proc/{pid}/smaps_rollup"), re.MULTILINE):
            return int(found[1]) * 1024
    return None


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the read)
        return file.readall()
