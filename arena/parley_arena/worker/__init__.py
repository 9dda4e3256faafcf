"""The host's process that plays what entrants hand in: prompts and uploads.

The referee never times these seats out. So when the provider is down, the cap is reached or this process is
gone, their matches simply wait.
"""

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_arena.worker.jobs import until_first_ends
from parley_arena.worker.prompts import PromptPlayer
from parley_arena.worker.session import Session
from parley_arena.worker.uploads import UploadPlayer
from parley_bots.llm import ModelSettings, Usage

POLL_SECONDS = 1.0


class Worker:
    def __init__(
        self,
        server: str,
        host_token: str,
        tournament: str,
        model: ModelSettings | None = None,
        concurrency: int | None = None,
        sandbox: Sandbox | None = None,
    ) -> None:
        """It plays prompts if it has a model, and uploads if it has a sandbox."""
        self._session = Session(server, host_token, tournament, POLL_SECONDS)
        self._prompts = PromptPlayer(self._session, model, concurrency) if model else None
        self._uploads = UploadPlayer(self._session, sandbox) if sandbox else None

    @property
    def usage(self) -> Usage:
        return self._prompts.usage if self._prompts else Usage()

    async def run(self) -> None:
        """Until the tournament is over. Raises if the model is unusable, or another worker takes over."""
        info = await self._session.take_over()
        players = [player.play(info) for player in (self._prompts, self._uploads) if player]
        # The players come first, so that the first report already says how they stand.
        await until_first_ends(*players, self._session.report_until_over())
