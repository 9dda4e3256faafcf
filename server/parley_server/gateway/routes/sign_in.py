"""How the host's console learns that it has the right token."""

from msgspec import Struct

from parley_server.gateway.routing import Call, Router

router = Router()


class Host(Struct):
    host: bool = True


@router.route("GET", "/api/host", host_only=True)
async def check_host_token(call: Call) -> Host:
    """Succeeds only with the host token, and changes nothing."""
    return Host()
