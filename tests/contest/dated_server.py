"""A server to kill. Its date is moved forward by the days in a file, and its move clock stands still."""

import asyncio
import sys
import time
from pathlib import Path

from parley_server.assembly.server import serve
from parley_server.gateway.services import Options
from tests.support.live import HOST_TOKEN, ManualClock


class Calendar(ManualClock):
    def __init__(self, file):
        super().__init__()
        self._file = file

    def wall(self):
        # The size, since that is read and changed in one step.
        return time.time() + 86_400 * self._file.stat().st_size


async def main(folder, port):
    clock = Calendar(folder / "days")
    options = Options(db=str(folder / "parley.db"), host_token=HOST_TOKEN, port=port, clock=clock)
    async with serve(options) as server:
        print(server.url, flush=True)
        await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2])))
