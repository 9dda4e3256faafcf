"""`parley doctor`."""

import asyncio
import socket
import ssl

import trustme

from tests.hosting.events import enrol


async def test_it_neither_claims_a_name_nor_replaces_a_running_bot(live, parley):
    await live.create()
    assert "the name cy is free" in await parley("doctor", live.url, "--name", "cy", "--tournament", "t")
    await live.raw_bot("cy", join=None)

    token = (await enrol(live, "ada"))["ada"]
    assert "t will take you" in await parley("doctor", live.url, "--token", token)
    bot = await live.raw_bot("ada", token=token)
    assert "connected and ready" in await parley("doctor", live.url, "--token", token)
    await bot.send(type="join", tournament="t")
    await bot.expect("joined")


async def test_it_says_what_is_wrong_with_a_token_or_an_entry(live, parley):
    async def problem(*options):
        return (await parley("doctor", live.url, *options, status=1)).partition("PROBLEM")[2]

    await live.create()
    tokens = await enrol(live, "ada", "bob", "cy", "di")
    assert "mistyped" in await problem("--token", tokens["ada"][:-1])
    assert "stray space" in await problem("--token", f"“{tokens['ada']}”")
    assert "for the name 'ada', not 'bob'" in await problem("--name", "bob", "--token", tokens["ada"])
    assert "for the name 'ada', not 'adda'" in await problem("--name", "adda", "--token", tokens["ada"])
    assert "token that the host issued" in await problem("--name", "ada")
    assert "t is closed" in await problem("--name", "eve", "--tournament", "t")
    assert "no tournament 'tt'" in await problem("--tournament", "tt")

    for name in ("ada", "bob"):
        await live.raw_bot(name, token=tokens[name])
    await live.control("start")
    assert "started without you" in await problem("--token", tokens["cy"])
    await live.control("admit", name="cy")
    assert "its bot is not connected" in await problem("--token", tokens["cy"])
    await live.control("disqualify", name="cy")
    assert "disqualified" in await problem("--token", tokens["cy"])
    await live.control("revoke", name="di")
    assert "revoked or replaced" in await problem("--name", "di", "--token", tokens["di"])


async def test_it_finds_the_layer_at_which_a_connection_fails(live, parley):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "nothing listens" in await parley("doctor", f"127.0.0.1:{unheard.getsockname()[1]}", status=1)
    assert "not a server's address" in await parley("doctor", "ftp://", status=1)
    assert "doesn't speak TLS" in await parley("doctor", live.url.replace("http", "https"), status=1)

    async def answer_plain_http(reader, writer):
        await reader.read(4_096)
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(answer_plain_http, "127.0.0.1") as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        body = b"<h1>Sign in to the campus Wi-Fi</h1>"
        assert "not answer like a Parley server" in await parley("doctor", address, status=1)
        body = b'{"status": "ok"}'
        assert "blocking WebSockets" in await parley("doctor", address, status=1)


async def test_it_explains_a_certificate_that_fails(parley):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    async with await asyncio.start_server(
        lambda _, writer: writer.close(), "127.0.0.1", ssl=context
    ) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        assert "the certificate fails" in await parley("doctor", f"https://{address}", status=1)
        assert f"try https://{address}" in await parley("doctor", address, status=1)
