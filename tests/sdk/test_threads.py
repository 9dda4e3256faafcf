"""How many threads a sync bot gets."""

import threading
import time
from math import inf

import pytest

from parley_sdk import threads
from tests.support.live import PATIENCE, until


@pytest.fixture
async def pool(monkeypatch):
    """The process always seems to compute, however busy the machine is."""
    monkeypatch.setattr(time, "process_time", time.monotonic)
    pool = threads.Threads.acquire()
    yield pool
    pool.release()


def compute():
    until_then = time.thread_time() + 0.003
    while time.thread_time() < until_then:
        pass
    return threading.get_ident()


async def run_all(pool, job, times):
    results = []
    for _ in range(times):
        pool.submit(lambda: results.append(job()))
    await until(lambda: len(results) == times)
    return results


async def test_moves_that_compute_share_one_thread(pool, monkeypatch):
    monkeypatch.setattr(threads, "_LONG_MOVE_SECONDS", inf)
    assert len(set(await run_all(pool, compute, 30))) == 1


async def test_a_move_that_never_ends_holds_up_no_other(pool):
    released = threading.Event()
    pool.submit(lambda: released.wait(PATIENCE))
    assert len(await run_all(pool, compute, 5)) == 5
    released.set()


async def test_threads_that_were_added_for_waiting_end_once_the_bot_computes(pool, monkeypatch):
    monkeypatch.setattr(threads, "_LONG_MOVE_SECONDS", inf)
    with monkeypatch.context() as idle:
        idle.setattr(time, "process_time", lambda: 0)
        await run_all(pool, threading.Barrier(8, timeout=PATIENCE).wait, 8)
    await run_all(pool, compute, 40)
    await run_all(pool, compute, 20)
    assert len(set(await run_all(pool, compute, 20))) == 1


async def test_a_process_that_is_short_of_cpu_gets_no_more_threads(pool, monkeypatch):
    monkeypatch.setattr(time, "process_time", lambda: 0)
    scheduled, work, started = threading.Event(), pool._work, []

    def kept_waiting(key):
        started.append(key)
        scheduled.wait(PATIENCE)
        work(key)

    monkeypatch.setattr(pool, "_work", kept_waiting)
    for _ in range(500):
        pool.submit(lambda: None)
    await until(lambda: pool._is_idle)
    assert len(started) == 1
    scheduled.set()


async def test_threads_are_bounded_however_many_moves_wait(pool, monkeypatch):
    monkeypatch.setattr(time, "process_time", lambda: 0)
    monkeypatch.setattr(threads, "_MOST_THREADS", 4)
    four_at_once = threading.Barrier(4, timeout=PATIENCE)
    assert len(set(await run_all(pool, lambda: (four_at_once.wait(), threading.get_ident())[1], 40))) == 4
