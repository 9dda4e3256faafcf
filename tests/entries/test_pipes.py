import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from parley_arena.entrants.sandbox.process import Process
from parley_arena.entrants.sandbox.program import Log, Program

READY = """echo '{"type":"ready","max_matches":1}'; cat"""


@pytest.mark.slow
def test_ending_a_program_closes_no_file_of_another_thread():
    uvloop = pytest.importorskip("uvloop")

    async def start_and_stop():
        program = Program(name="cat", command=["sh", "-c", READY], start_seconds=60, log=Log())
        for _ in range(300):
            process = Process(program, None, lambda *_: True)
            await process.load()
            await process.stop()

    with ThreadPoolExecutor(1) as thread:
        work, lost = thread.submit(uvloop.run, start_and_stop()), 0
        while not work.done():
            descriptors = [os.open(os.devnull, os.O_RDONLY) for _ in range(12)]
            time.sleep(0)
            for each in descriptors:
                try:
                    os.close(each)
                except OSError:
                    lost += 1
        work.result()
    assert lost == 0
