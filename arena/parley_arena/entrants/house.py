"""A server's house bots. They share one child process, so that no bot's code runs in the referee's."""

import asyncio
import faulthandler
import logging
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec
from msgspec import Struct

from parley_arena.entrants.children import ChildProcess, answer_requests
from parley_arena.entrants.python_bots import traits_of
from parley_arena.hosting.process import run_async
from parley_protocol import limits
from parley_protocol.bots import BotTraits
from parley_protocol.errors import Refusal
from parley_protocol.names import house_name
from parley_protocol.plugins import Plugins
from parley_sdk import Client

logger = logging.getLogger(__name__)

_LOADING_SECONDS = 60
_SECONDS_BETWEEN_COMPLAINTS = 30


class _Request(Struct):
    """With no `server`, the reply is the bot's traits, or the reason why it can't be loaded."""

    bot: str
    server: str = ""
    """Connect it here, unless it is connected already."""
    token: str = ""


class House:
    def __init__(self) -> None:
        self._child = ChildProcess(__name__)
        self._thread = ThreadPoolExecutor(1)

    def start_bot(self, server: str, bot: str, token: str) -> None:
        self._ask(_Request(bot, server, token))

    async def describe(self, bot: str) -> BotTraits:
        if not (line := await asyncio.wrap_future(self._ask(_Request(bot)))):
            raise Refusal("unavailable", f"the bot {bot!r} hung or ended its process while it was loading")
        reply: BotTraits | str = msgspec.json.decode(line, type=BotTraits | str)
        if isinstance(reply, str):
            raise Refusal("not_found", reply)
        return reply

    def close(self) -> None:
        self._child.kill()
        self._thread.shutdown(cancel_futures=True)
        self._child.close()

    def _ask(self, request: _Request) -> Future[bytes | None]:
        return self._thread.submit(self._child.ask, msgspec.json.encode(request))


def _describe(bot: str, plugins: Plugins) -> BotTraits | str:
    faulthandler.dump_traceback_later(_LOADING_SECONDS, exit=True)
    try:
        return traits_of(plugins.bots.load(bot), plugins)
    except (Refusal, TypeError) as error:
        return str(error)
    finally:
        faulthandler.cancel_dump_traceback_later()


async def _attend(request: _Request, plugins: Plugins) -> None:
    name = house_name(request.bot)
    try:
        await Client(
            plugins.bots.load(request.bot),
            name=name,
            server=request.server,
            token=request.token,
            max_matches=limits.MATCHES_PER_BOT,
        ).attend()
    except Exception as error:
        if not (isinstance(error, Refusal) and error.code == "replaced"):
            logger.error("%s has stopped: %s", name, error)
            await asyncio.sleep(_SECONDS_BETWEEN_COMPLAINTS)


async def _serve() -> None:
    loop, plugins = asyncio.get_running_loop(), Plugins()
    attending: dict[str, Future[None]] = {}

    def answer(line: bytes) -> bytes:
        request = msgspec.json.decode(line, type=_Request)
        if not request.server:
            return msgspec.json.encode(_describe(request.bot, plugins))
        if request.bot not in attending or attending[request.bot].done():
            attending[request.bot] = asyncio.run_coroutine_threadsafe(_attend(request, plugins), loop)
        return b""

    await asyncio.to_thread(answer_requests, answer)


def main() -> None:
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    run_async(_serve())
