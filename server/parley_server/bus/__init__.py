"""How gateways and referees reach each other. A bus may lose messages: owed turns are sent again."""

from parley_protocol.errors import Refusal
from parley_server.bus.base import Bus, NoResponder, Unsubscribe
from parley_server.bus.local import LocalBus

__all__ = ["Bus", "NoResponder", "Unsubscribe", "open_bus"]


async def open_bus(url: str | None) -> Bus:
    if url is not None:
        raise Refusal("bad_message", f"there is no bus for {url.partition('://')[0]}:// URLs")
    return LocalBus()
