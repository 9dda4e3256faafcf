"""Deleting a tournament."""

from msgspec import Struct

from parley_protocol.errors import Refusal
from parley_server.gateway.routing import Call, Router

router = Router()


class Deleted(Struct):
    deleted: str


@router.route("DELETE", "/api/tournaments/{id}", host_only=True)
async def delete_tournament(call: Call, id: str) -> Deleted:
    """Remove a tournament for good, with its matches, roster, prompts and uploads. End it first."""
    if await call.services.tournaments.is_in_play(id):
        raise Refusal("conflict", f"{id} is in play; end it before you delete it")
    await call.services.roster(id).delete_with_tournament()
    return Deleted(id)
