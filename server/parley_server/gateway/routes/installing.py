"""What an entrant installs."""

import asyncio

from starlette.responses import Response

from parley_protocol.errors import Refusal
from parley_server.gateway.routing import Call, Router
from parley_server.gateway.wheel import wheel, wheel_name

router = Router()


def wheel_path() -> str:
    return f"/install/{wheel_name()}"


@router.route("GET", "/install/{name}")
async def get_wheel(call: Call, name: str) -> Response:
    """This server's version of Parley, for `pip install`."""
    if name != wheel_name():
        raise Refusal("not_found", f"this server has only {wheel_path()}")
    return Response(await asyncio.to_thread(wheel), media_type="application/zip")
