"""PostgreSQL and NATS servers of our own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

_PATIENCE = 120


def find_program(name):
    """Debian keeps both off an ordinary user's PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class _Backend:
    """It keeps its port when it is stopped and started again."""

    def __init__(self):
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()

    def start(self):
        self.process = self._launch()
        deadline = time.monotonic() + _PATIENCE
        while not self._is_ready():
            assert self.process.poll() is None and time.monotonic() < deadline, f"{self.process.args} failed"
            time.sleep(0.02)

    def crash(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()


class Nats(_Backend):
    crash_signal = signal.SIGKILL

    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def _launch(self):
        command = [find_program("nats-server"), "--addr", "127.0.0.1", "--port", str(self.port)]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def _is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(_Backend):
    # No checkpoint: the next start recovers from the log.
    crash_signal = signal.SIGQUIT

    def __init__(self, fsync=False):
        super().__init__()
        self._settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": fsync}
        self._folder = tempfile.mkdtemp(prefix="parley-postgres-")
        # It refuses to run as root.
        self._as_owner = {"cwd": self._folder, "user": "postgres" if os.geteuid() == 0 else None}
        if self._as_owner["user"]:
            shutil.chown(self._folder, "postgres")
        self._run("initdb", "-D", "data", "-U", "parley", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def empty_database(self):
        """Its URL."""
        wipe = "SET client_min_messages = warning; DROP SCHEMA IF EXISTS parley CASCADE"
        self._run("psql", *self._address, "--no-psqlrc", "-c", wipe)
        return f"postgresql://parley@127.0.0.1:{self.port}/postgres"

    @property
    def _address(self):
        return "-h", "127.0.0.1", "-p", str(self.port), "-U", "parley", "-d", "postgres"

    def _launch(self):
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        command = [find_program("postgres"), "-D", "data", "-p", str(self.port), *settings]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_owner)

    def _is_ready(self):
        return self._run("pg_isready", *self._address, check=False).returncode == 0

    def _run(self, program, *arguments, check=True):
        command = [Path(find_program("postgres")).resolve().with_name(program), *arguments]
        return subprocess.run(command, stdout=subprocess.DEVNULL, check=check, **self._as_owner)
