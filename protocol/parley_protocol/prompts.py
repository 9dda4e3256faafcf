"""Strategy prompts, and the routes by which a host plays them for their authors."""

from typing import Annotated

from msgspec import Meta, Struct

from parley_protocol.errors import Refusal
from parley_protocol.tournaments import Status

CALLS_PER_TURN = 2
"""A question and one repair."""

Calls = Annotated[int, Meta(ge=0, le=10**12)]


def clean_prompt(text: str, source: str, limit: int | None) -> str:
    """The same strategy whichever editor or form it came from, or a refusal that names `source`."""
    prompt = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not prompt:
        raise Refusal("bad_message", f"{source} is empty; write a strategy in it")
    if limit is not None and len(prompt) > limit:
        raise Refusal(
            "bad_message",
            f"{source} has {len(prompt):,} characters, and the limit is {limit:,} (see prompt_length)",
        )
    return prompt


class Submission(Struct):
    prompt: str
    name: str | None = None
    """Needed only to claim a free name, or if several names share the token."""


class Prompt(Struct):
    name: str
    prompt: str
    submitted_at: float
    frozen: bool
    admitted: bool = True
    """False while a latecomer's prompt waits for the host to admit them."""


class Prompts(Struct):
    prompts: list[Prompt]


class Cap(Struct):
    cap: Calls


class Budget(Struct):
    entrants: list[str]
    """Those who play by prompt."""
    most_calls: int | None
    """If every match runs its full length and every answer needs a repair. Null if nothing bounds it."""
    cap: int | None
    """Null until the host sets one, and no call is made till then."""
    calls: int


class WorkerClaim(Struct):
    is_servers_own: bool = False
    """It plays only what no other worker has ever taken, or what the host has handed back."""


class CallCount(Struct):
    """A worker's count, which it reports before each call. A total, so that reporting twice is harmless."""

    worker: str
    """Empty for the server's own."""
    calls: Calls
    model_failing: bool = False
    runs_uploads: bool = True


class Clearance(Struct):
    status: Status
    within_cap: bool


class WorkerStatus(Struct):
    is_servers_own: bool
