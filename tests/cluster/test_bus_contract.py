"""What every bus promises, and then how the one on NATS fails."""

import asyncio
from random import Random

import pytest

from parley_protocol.errors import Refusal
from parley_server.bus import LocalBus, NoResponder
from parley_server.bus import nats as nats_bus
from parley_server.bus.nats import NatsBus
from tests.support.live import until

LARGE = Random(0).randbytes(2_500_000)


@pytest.fixture(params=["local", "nats"])
def url(request):
    return request.getfixturevalue("nats").url if request.param == "nats" else None


@pytest.fixture
async def ends(url):
    """Two parties' ways onto one bus."""
    pair = [await NatsBus.open(url, "test") for _ in range(2)] if url else [LocalBus()] * 2
    yield pair
    for bus in pair if url else ():
        await bus.close()


async def settled(bus):
    """Once a round trip is over, all that went before it has reached the server."""
    with pytest.raises(NoResponder):
        await bus.request("nobody", b"")


async def reverse(payload):
    return payload[::-1]


async def test_every_listener_hears_everything_in_order(ends):
    here, there = ends
    mine, theirs, sent = [], [], [b"", b"a", LARGE, *(b"%d" % n for n in range(100))]
    there.subscribe("news", theirs.append)
    await settled(there)
    here.subscribe("news", mine.append)
    for payload in sent:
        here.publish("news", payload)
    await until(lambda: len(mine) == len(theirs) == len(sent))
    assert mine == theirs == sent


async def test_a_subject_is_any_text(ends):
    bus, heard = ends[0], []
    subjects = ["bot.*", "bot.>", "bot.a", "bot.a b", "bot..", "bot%2Ea", "bot.a\r\nPING", "🙂" * 64, "bot.A"]
    for subject in subjects:
        bus.subscribe(subject, lambda payload, subject=subject: heard.append((subject, payload.decode())))
    for subject in subjects:
        bus.publish(subject, subject.encode())
    await until(lambda: len(heard) >= len(subjects))
    await settled(bus)
    assert sorted(heard) == sorted((subject, subject) for subject in subjects)


async def test_nothing_is_heard_after_unsubscribing(ends):
    bus, quitter, stayer = ends[0], [], []

    def hear_once(payload):
        quitter.append(payload)
        unsubscribe()

    unsubscribe = bus.subscribe("news", hear_once)
    bus.subscribe("news", stayer.append)
    bus.publish("news", b"1")
    bus.publish("news", b"2")
    await until(lambda: len(stayer) == 2)
    assert quitter == [b"1"]


async def test_each_request_gets_its_own_reply_until_nobody_serves(ends):
    here, there = ends
    stop = there.serve("reverse", reverse)
    await settled(there)
    questions = [LARGE, b"", b"abc", LARGE[1:]]
    replies = await asyncio.gather(*(here.request("reverse", each) for each in questions))
    assert replies == [each[::-1] for each in questions]
    stop()
    await settled(there)
    for question in (b"", LARGE):
        with pytest.raises(NoResponder):
            await here.request("reverse", question)


async def test_a_slow_request_holds_up_no_other(ends):
    bus, second_came = ends[0], asyncio.Event()

    async def respond(payload):
        await second_came.wait() if payload == b"first" else second_came.set()
        return payload

    bus.serve("ask", respond)
    assert await asyncio.gather(bus.request("ask", b"first"), bus.request("ask", b"2")) == [b"first", b"2"]


async def test_after_nats_restarts_it_reports_a_loss_and_listens_again(nats):
    bus, heard, losses = await NatsBus.open(nats.url, "test"), [], []
    bus.on_loss = lambda: losses.append(True)
    bus.subscribe("before", heard.append)
    await settled(bus)
    nats.crash()

    async def is_refused_at_once():
        try:
            await asyncio.wait_for(bus.request("nobody", b""), 0.05)
        except (Refusal, TimeoutError) as error:
            return "can't reach NATS" in str(error)

    await until(is_refused_at_once)
    bus.publish("before", b"stale")
    bus.subscribe("during", heard.append)
    await asyncio.to_thread(nats.start)
    await until(lambda: losses)
    bus.publish("before", b"1")
    bus.publish("during", b"2")
    await until(lambda: len(heard) >= 2)
    assert sorted(heard) == [b"1", b"2"]
    await bus.close()


async def test_a_responder_that_declines_is_silent_and_namespaces_are_apart(nats, monkeypatch):
    bus, stranger = await NatsBus.open(nats.url, "ours"), await NatsBus.open(nats.url, "theirs")

    async def decline(payload):
        raise NoResponder

    bus.serve("shared", decline)
    bus.serve("shared", reverse)
    bus.serve("alone", decline)
    assert await bus.request("shared", b"ab") == b"ba"
    with pytest.raises(NoResponder):
        await stranger.request("shared", b"ab")
    monkeypatch.setattr(nats_bus, "REPLY_SECONDS", 0.05)
    with pytest.raises(Refusal, match="did not answer"):
        await bus.request("alone", b"")
    await asyncio.gather(bus.close(), stranger.close())


def test_a_payload_that_lacks_a_part_is_never_delivered():
    joiner, whole, torn = (
        nats_bus.Joiner(),
        list(nats_bus.split(b"abcde", 2)),
        list(nats_bus.split(b"vwxyz", 2)),
    )
    mingled = [torn[0], whole[0], whole[1], torn[2], whole[2]]
    assert [joiner.add(*part) for part in mingled] == [None, None, None, None, b"abcde"]
