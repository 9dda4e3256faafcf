"""PostgreSQL and NATS servers of our own, on loopback. The benchmarks use them too, hence the types."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

_PATIENCE = 120


def find_program(name: str) -> Path | None:
    """Debian keeps both off an ordinary user's PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(found).resolve() if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class _Backend(ABC):
    """It keeps its port when it is stopped and started again."""

    crash_signal: signal.Signals

    def __init__(self, program: str) -> None:
        found = find_program(program)
        assert found, f"{program} is not installed"
        self.port = free_port()
        self._program = found

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()

    def start(self) -> None:
        self.process = self._launch()
        deadline = time.monotonic() + _PATIENCE
        while not self._is_ready():
            assert self.process.poll() is None and time.monotonic() < deadline, f"{self._program} failed"
            time.sleep(0.02)

    def crash(self) -> None:
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    @abstractmethod
    def _launch(self) -> "subprocess.Popen[bytes]": ...

    def _is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Nats(_Backend):
    crash_signal = signal.SIGKILL

    def __init__(self) -> None:
        super().__init__("nats-server")

    @property
    def url(self) -> str:
        return f"nats://127.0.0.1:{self.port}"

    def _launch(self) -> "subprocess.Popen[bytes]":
        command = [str(self._program), "--addr", "127.0.0.1", "--port", str(self.port)]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)


class Postgres(_Backend):
    # No checkpoint: the next start recovers from the log.
    crash_signal = signal.SIGQUIT

    def __init__(self, fsync: bool = False) -> None:
        super().__init__("postgres")
        self._settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": fsync}
        self.folder = tempfile.mkdtemp(prefix="parley-postgres-")
        # It refuses to run as root.
        self.as_owner: dict[str, Any] = {
            "cwd": self.folder,
            "user": "postgres" if os.geteuid() == 0 else None,
        }
        if self.as_owner["user"]:
            shutil.chown(self.folder, "postgres")
        self._run("initdb", "-D", "data", "-U", "parley", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def empty_database(self) -> str:
        """Its URL."""
        wipe = "SET client_min_messages = warning; DROP SCHEMA IF EXISTS parley CASCADE"
        self._run("psql", *self._address, "--no-psqlrc", "-c", wipe)
        return f"postgresql://parley@127.0.0.1:{self.port}/postgres"

    @property
    def _address(self) -> tuple[str, ...]:
        return "-h", "127.0.0.1", "-p", str(self.port), "-U", "parley", "-d", "postgres"

    def _launch(self) -> "subprocess.Popen[bytes]":
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        command = [str(self._program), "-D", "data", "-p", str(self.port), *settings]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, **self.as_owner)

    def _is_ready(self) -> bool:
        return self._run("pg_isready", *self._address, check=False).returncode == 0

    def _run(self, program: str, *arguments: str, check: bool = True) -> "subprocess.CompletedProcess[bytes]":
        command = [str(self._program.with_name(program)), *arguments]
        return subprocess.run(command, stdout=subprocess.DEVNULL, check=check, **self.as_owner)


class PgBouncer(_Backend):
    """In transaction mode, taking its backends in turn, so that no client keeps one."""

    crash_signal = signal.SIGKILL

    def __init__(self, postgres: Postgres) -> None:
        super().__init__("pgbouncer")
        self._postgres = postgres

    @property
    def url(self) -> str:
        return f"postgresql://parley@127.0.0.1:{self.port}/postgres"

    def _launch(self) -> "subprocess.Popen[bytes]":
        settings = Path(self._postgres.folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self._postgres.port} user=parley\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\ndefault_pool_size = 3\n"
        )
        settings.chmod(0o644)
        command = [str(self._program), str(settings)]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._postgres.as_owner)
