"""A class of people, as their pages would speak for them."""

import base64

from tests.hosting.events import bearer, read
from tests.support.live import token_of, until

# Both want pets. The term matters more to the landlord. Rent is a tug of war. The best sum is 40 + 30 + 20.
SHEET = b"""Issue,Option,Tenant,Landlord
Rent,Low,40,0
,Middle,20,20
,High,0,40
Term,Short,10,0
,Long,0,30
Pets,Yes,15,5
,No,0,0
No deal,,12,17
Brief,,Your cat is called Biscuit.,The roof leaks.
"""


def terms(rent, term, pets):
    return {"Rent": rent, "Term": term, "Pets": pets}


def as_upload(files):
    return {name: base64.b64encode(data).decode() for name, data in files.items()}


async def open_lesson(remote, names, sheet=SHEET, **settings):
    """Returns each person's connection."""
    reading = await remote.host("/api/scenarios", game="bargain", files=as_upload({"lease.csv": sheet}))
    lesson = {"game": "bargain", "format": "pairs", "people": True, "hold_open": True, "seed": 1}
    await remote.create(**lesson | {"scenario": reading["scenario"]} | settings)
    return {name: await remote.raw_bot(name, max_matches=1) for name in names}


async def seat_of(remote, name):
    return (await read(remote, "/api/tournaments/t/me/seat", bearer(token_of(name)))).json()


async def current_round(remote):
    return (await read(remote, "/api/tournaments/t/round")).json()


async def pairs_in_play(remote):
    pairs = (await current_round(remote))["pairs"]
    return [tuple(pair["seats"].values()) for pair in pairs if pair["ending"] is None]


async def play(remote, people, name, action, deal=None):
    """Wait for the person's turn, answer it, and wait until the move is stored."""

    async def turn():
        playing = (await seat_of(remote, name))["playing"]
        return (
            playing
            and playing["turn"] is not None
            and {"match": playing["match"]["id"], "turn": playing["turn"]}
        )

    owed = await until(turn)
    await people[name].move(owed, action=action, deal=deal)

    async def is_stored():
        return len((await remote.get(f"/api/matches/{owed['match']}"))["turns"]) > owed["turn"]

    await until(is_stored)
