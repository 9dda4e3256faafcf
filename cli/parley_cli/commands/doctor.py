"""`parley doctor`. It never says hello, so it claims no name and replaces no running bot."""

import socket
import ssl
import time
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
import typer
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidProxy
from websockets.sync.client import connect

from parley_arena.hosting.api import Api, route
from parley_cli.entrant import NameOption, TokenOption, as_entrant
from parley_cli.output.terminal import say
from parley_protocol.errors import Refusal
from parley_protocol.messages import Join
from parley_protocol.rosters import Me, MyStatus
from parley_protocol.tournaments import TournamentInfo
from parley_sdk.address import DEFAULT_SERVER, http_proxy, http_url, is_local, socket_proxy, socket_url

_PATIENCE_SECONDS = 10


def doctor(
    url: Annotated[str, typer.Argument(envvar="PARLEY_SERVER", help="The server.")] = DEFAULT_SERVER,
    name: NameOption = None,
    token: TokenOption = None,
    tournament: Annotated[str | None, typer.Option(help="By default, the one that issued the token.")] = None,
) -> None:
    """Say what is wrong with your connection, token or entry. Safe to run while your bot plays."""
    try:
        for finding in _examine(http_url(url), name, token, tournament):
            say(f"ok       {finding}")
    except Refusal as refusal:
        say(f"PROBLEM  {refusal.message}")
        raise typer.Exit(1) from None


def _examine(url: str, name: str | None, token: str | None, tournament: str | None) -> Iterator[str]:
    yield _check_http(url)
    yield _check_socket(url)
    me = None
    if name or token:
        api = as_entrant(url, name, token)
        me = _who_am_i(api, name)
        yield f"the token belongs to {me.name}" if me else f"the name {name} is free; your bot will claim it"
    if tournament := tournament or (me.roster if me else None):
        info = Api(url).get(route("tournaments", tournament), TournamentInfo)
        status = api.get(route("tournaments", tournament, "me", name=name), MyStatus) if me else None
        yield _check_entry(info, status)


def _check_http(url: str) -> str:
    # Through a web proxy, a direct connection may fail although the bot's would work.
    is_direct = http_proxy(url) is None
    if is_direct:
        _dial(url).close()
    try:
        Api(url).get(route("health"), dict[str, Any])
    except Refusal as refusal:
        raise Refusal("unavailable", (is_direct and _tls_problem(url)) or refusal.message) from None
    return f"{url} is a Parley server, and ready"


def _dial(url: str) -> socket.socket:
    parts = urlsplit(url)
    host, port = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    try:
        return socket.create_connection((host, port), _PATIENCE_SECONDS)
    except (socket.gaierror, UnicodeError):
        problem = f"this machine can't find the name {host}; check its spelling, and that you are online"
    except ConnectionRefusedError:
        problem = f"nothing listens on port {port} of {host}: " + (
            "the server isn't running here; if it is on another machine, give that machine's address"
            if is_local(url)
            else "the port is wrong, the server is down, or it was started without --host 0.0.0.0"
        )
    except OSError as error:
        problem = f"{host} can't be reached ({error}): you may be on another network, or behind a firewall"
    raise Refusal("unavailable", problem)


def _tls_problem(url: str) -> str | None:
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    with _dial(url) as link:
        try:
            ssl.create_default_context().wrap_socket(link, server_hostname=parts.hostname).close()
        except ssl.SSLCertVerificationError as error:
            if secure:
                return f"the certificate fails: {error.verify_message}; SSL_CERT_FILE can name one to trust"
        except OSError:
            return f"the server doesn't speak TLS; try http://{parts.netloc}" if secure else None
    return None if secure else f"the server speaks TLS; try https://{parts.netloc}"


def _check_socket(url: str) -> str:
    address = socket_url(url, "/play")
    try:
        with connect(address, proxy=socket_proxy(url), open_timeout=_PATIENCE_SECONDS) as link:
            began = time.monotonic()
            # A `join` before any `hello` is refused, which proves that messages travel both ways.
            link.send(msgspec.json.encode(Join("doctor")), text=True)
            reply = msgspec.json.decode(link.recv(_PATIENCE_SECONDS), type=dict[str, Any])
            milliseconds = (time.monotonic() - began) * 1000
    except (OSError, InvalidHandshake, InvalidProxy, ConnectionClosed, msgspec.DecodeError) as error:
        advice = "a proxy or firewall may be blocking WebSockets; try another network"
        raise Refusal("unavailable", f"HTTP works, but {address} doesn't ({error}): {advice}") from None
    if reply.get("code") != "unauthorized":
        raise Refusal("unavailable", f"{address} turns bots away: {reply.get('message', reply)}")
    return f"WebSockets work, with a round trip of {milliseconds:.0f} ms"


def _who_am_i(api: Api, name: str | None) -> Me | None:
    """None if the name is free."""
    try:
        return api.get(route("me", name=name), Me)
    except Refusal as refusal:
        if refusal.code == "not_found":
            return None
        raise


def _check_entry(info: TournamentInfo, me: MyStatus | None) -> str:
    if me and me.disqualified:
        raise Refusal("closed", f"{me.name} was disqualified from {info.id}")
    if info.status == "finished":
        return f"{info.id} is over"
    if me and me.prompted:
        return f"{me.name} has a prompt in {info.id}, which the host plays"
    if me and me.uploaded:
        if me.upload and me.upload.trial and me.upload.trial.verdict != "works":
            raise Refusal("bad_file", f"{me.upload.trial.describe(me.upload.filename)}; /enter has its log")
        return f"{me.name} has an upload in {info.id}, which the host runs"
    if me and me.joined:
        if me.obstacle == "old token":
            raise Refusal(
                "unavailable", f"{me.name}'s bot is connected with a token that no longer works here"
            )
        if not me.ready:
            trouble = "is connected but not answering; restart it" if me.connected else "is not connected"
            raise Refusal("unavailable", f"{me.name} has joined {info.id}, but its bot {trouble}")
        return f"{me.name} has joined {info.id}, which is {info.status}, and its bot is connected and ready"
    if info.settings.closed and not (me and me.roster == "listed"):
        raise Refusal("closed", f"{info.id} is closed: it takes a name and token from its roster")
    if info.status != "open" and not info.stays_open:
        raise Refusal("closed", f"{info.id} has started without you; ask its host to admit you")
    return f"{info.id} will take you: start your bot with --tournament {info.id}"
