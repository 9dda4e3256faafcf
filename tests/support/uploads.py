"""Uploading programs, and speaking for a worker."""

import io
import zipfile
from functools import cache

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.hosting.api import Api
from parley_arena.worker.tournament import Worker
from parley_protocol.names import entry_connection
from parley_server.accounts.identities import stand_in_token
from tests.support.live import HOST, HOST_TOKEN, token_of, until

ROOT = "/api/tournaments/t"
AGREEABLE = """
def bot(view):
    return {"action": "accept"} if view.offer else {"action": "propose", "keep": view.wanted}
"""


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def as_entrant(name):
    return bearer(token_of(name))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def upload(live, name, content=AGREEABLE, filename="bot.py", token=None):
    headers = bearer(token or token_of(name))
    query = {"name": name, "filename": filename}
    return live.http.put(f"{ROOT}/upload", params=query, content=content, headers=headers)


async def uploads(live):
    listed = (await live.http.get(f"{ROOT}/uploads", headers=HOST)).json()["uploads"]
    return {each["name"]: each for each in listed}


async def logs(live, name):
    key = (await uploads(live))[name]["key"]
    return (await live.http.get(f"{ROOT}/uploads/{key}/logs", headers=HOST)).json()


async def report_trial(live, name, verdict="works", cause="", log="", role=None):
    body = {"trial": {"verdict": verdict, "cause": cause}, "log": log, "role": role}
    key = (await uploads(live))[name]["key"]
    reply = await live.http.put(f"{ROOT}/uploads/{key}/trial", json=body, headers=HOST)
    assert reply.is_success, reply.text


def connect_entry(live, key):
    name = entry_connection(key)
    return live.raw_bot(name, join=None, token=stand_in_token(HOST_TOKEN, name))


@cache
def sandbox():
    """Bubblewrap where it is permitted, and plain processes elsewhere."""
    return Sandbox()


def start_worker(live, model=None):
    return live.spawn(Worker(Api(live.url, HOST_TOKEN), "t", model, sandbox=sandbox()).run())


async def trial_of(live, name, worker):
    async def tried():
        if worker.done():
            worker.result()
        return (await uploads(live))[name]["trial"]

    return await until(tried)
