"""What the hosting tests do again and again."""

import asyncio
import io
import json

from parley_protocol.plugins import Plugins
from parley_server.export.verify import verify_export
from tests.support.live import HOST, until

PLUGINS = Plugins()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def upload(remote, text, id="t", **query):
    response = await remote.http.post(
        f"/api/tournaments/{id}/roster", content=text.encode(), headers=HOST, params=query
    )
    assert response.is_success, response.text
    return response.json()


async def enrol(remote, *names, id="t"):
    """Put names on the roster, and return their tokens."""
    handout = await upload(remote, "\n".join(["name", *names]), id)
    return {each["name"]: each["token"] for each in handout["issued"]}


async def read(remote, path, headers=HOST, **query):
    response = await remote.http.get(path, headers=headers, params=query)
    assert response.status_code == 200, response.text
    return response


async def refused(remote, action, id="t", **body):
    response = await remote.http.post(f"/api/tournaments/{id}/{action}", json=body, headers=HOST)
    assert response.is_client_error, response.text
    return response.json()["message"]


async def export(remote, id="t", **query):
    response = await read(remote, f"/api/tournaments/{id}/export", **query)
    return [json.loads(line) for line in response.content.splitlines()]


def verify(lines, published_hash=None, plugins=PLUGINS):
    """With its keys sorted, as a JSON tool might leave them."""
    data = "".join(json.dumps(line, sort_keys=True) + "\n" for line in lines).encode()
    return verify_export(io.BytesIO(data), "t.jsonl", plugins, published_hash)


async def verified(remote, id="t"):
    """A finished tournament, whose export has just passed every check."""
    info = await remote.info(id)
    report = verify(await export(remote, id), info["secret_hash"])
    assert (report.problems, report.unchecked, report.matches) == ([], [], info["played"])
    return info


def rows(info):
    return {row["name"]: row for row in info["standings"]}


async def when(remote, condition, id="t"):
    async def met():
        info = await remote.info(id)
        return condition(info) and info

    return await until(met)


def gated(strategy):
    """A bot that plays only while its `gate` is set."""

    async def bot(view):
        await bot.gate.wait()
        return strategy(view)

    bot.gate = asyncio.Event()
    return bot


def taking(share):
    """Asks for that share of each item, and accepts any offer."""

    def bot(view):
        if view.offer:
            return {"action": "accept"}
        return {"action": "propose", "keep": {item: round(share * n) for item, n in view.pool.items()}}

    return bot
