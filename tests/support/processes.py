"""The `parley` command, run as its users run it."""

import os
import re
import subprocess
import sys

from tests.support.live import HOST_TOKEN, PATIENCE

PARLEY = [sys.executable, "-m", "parley_cli"]


class Processes:
    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()
            for stream in filter(None, (process.stdout, process.stderr)):
                stream.close()

    def start(self, *arguments, env=None, program=PARLEY, stderr=subprocess.PIPE):
        """A value of None in `env` unsets the variable."""
        merged = {**os.environ, "PARLEY_HOST_TOKEN": HOST_TOKEN, **(env or {})}
        process = subprocess.Popen(
            [*program, *map(str, arguments)],
            cwd=self.folder,
            env={name: value for name, value in merged.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
        )
        self._started.append(process)
        return process

    def run(self, *arguments, status=0, **options):
        """To its end. From an async test with a `live` server, call it through `asyncio.to_thread`."""
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def serve(self, *arguments, port=0, env=None):
        """`parley serve`, once it is ready. The process has `url` and `port`; its log is server.log."""
        log_path = self.folder / "server.log"
        with log_path.open("a") as log:
            process = self.start("serve", "--port", port, *arguments, env=env, stderr=log)
        for line in process.stdout:
            if found := re.search(r"serving at (https?://\S+:(\d+))", line):
                process.url, process.port = found[1], int(found[2])
                return process
        raise AssertionError(log_path.read_text())
