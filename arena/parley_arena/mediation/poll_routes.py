"""Polls over HTTP. A bearer token here is the organiser's, or one that a person made up for their answers."""

from functools import lru_cache

import segno
from msgspec import Struct

from parley_arena.mediation.polls import OpenPoll, create_poll
from parley_arena.mediation.service import Mediations, guard_key
from parley_protocol.council import Label
from parley_protocol.polls import Answer, Choices, PollView
from parley_server.gateway.routing import Call, Router


class NewPoll(Struct):
    id: str
    token: str
    """The organiser's. It is not shown again."""


class Withdrawal(Struct):
    name: Label


@lru_cache(maxsize=64)
def _qr(url: str) -> list[str]:
    return ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix]


def add_poll_routes(router: Router, mediations: Mediations) -> None:
    def poll(call: Call, id: str) -> OpenPoll:
        return OpenPoll(mediations, call.services, id, call.token)

    @router.route("POST", "/api/polls", status=201)
    async def post_poll(call: Call, body: Choices) -> NewPoll:
        """List a group's choices, for each person to answer."""
        guard_key(call)
        return NewPoll(*await create_poll(mediations, call.services, body))

    @router.route("GET", "/api/polls/{id}")
    async def get_poll(call: Call, id: str) -> PollView:
        """The choices, who has answered, the caller's own rows, and what they may know of the result."""
        url = f"{call.services.public_url or str(call.request.base_url).rstrip('/')}/council/{id[:80]}"
        return await poll(call, id).view(url, _qr(url))

    @router.route("PUT", "/api/polls/{id}")
    async def put_poll(call: Call, id: str, body: Choices) -> PollView:
        """Change the choices. People are asked again about the options that changed."""
        await poll(call, id).change(body)
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/answers")
    async def post_answer(call: Call, id: str, body: Answer) -> PollView:
        """Give an answer, or replace one's own."""
        await poll(call, id).answer(body)
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/withdraw")
    async def withdraw_answer(call: Call, id: str, body: Withdrawal) -> PollView:
        """Remove one's own answer or, as the organiser, anyone's."""
        await poll(call, id).withdraw(body.name)
        return await get_poll(call, id)

    @router.route("POST", "/api/polls/{id}/start")
    async def start_poll(call: Call, id: str) -> PollView:
        """Mediate on the answers so far."""
        await poll(call, id).start()
        return await get_poll(call, id)

    @router.route("DELETE", "/api/polls/{id}")
    async def delete_poll(call: Call, id: str) -> dict[str, str]:
        """Remove a poll for good, with its answers and its mediations."""
        await poll(call, id).delete()
        return {"id": id}
