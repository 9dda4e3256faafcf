"""A tournament of two entrants whose every move the test makes."""

from dataclasses import dataclass

POOL = {"books": 3, "hats": 2, "balls": 1}
# Digits that turn up in nothing else that the server sends.
SCENARIO = {
    "pool": POOL,
    "values": {
        "A": {"books": 917_171, "hats": 313_137, "balls": 111_719},
        "B": {"books": 121_213, "hats": 848_489, "balls": 565_657},
    },
}


@dataclass
class Duel:
    """Names and connections by their seats in the first match."""

    names: dict
    bots: dict

    @classmethod
    async def start(cls, live, names=("ada", "bob"), **settings):
        await live.create(**{"matches_per_pair": 1, "concurrency": 1, **settings})
        bots = {name: await live.raw_bot(name) for name in names}
        await live.control("start")
        seats = (await live.get("/api/matches/t.0"))["seats"]
        return cls(seats, {seat: bots[name] for seat, name in seats.items()})

    async def play(self, seat, action, message=None, note=None, **keep):
        bot = self.bots[seat]
        turn = await bot.skip_to("turn")
        await bot.move(turn, note, action=action, message=message, keep=keep or None)
        return turn

    async def strike_a_deal(self):
        await self.play("A", "propose", "All mine.", **POOL)
        await self.play("B", "propose", "I like hats.", hats=2, balls=1)
        await self.play("A", "accept", "Very well.")
        await self.bots["A"].skip_to("result")
