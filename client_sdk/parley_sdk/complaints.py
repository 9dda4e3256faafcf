"""Telling a bot's author what went wrong, without burying the first report under its repeats."""

import logging
import re
import sys
import threading
import traceback
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

from parley_protocol.bots import DEFAULT_VIEWS
from parley_sdk.bot import Turn

logger = logging.getLogger("parley_sdk")

_SDK_FOLDER = str(Path(__file__).parent)
_SHOWN_CHARACTERS = 200


class Complaints:
    """Each kind of mistake is reported the 1st, 10th, 100th... time. Usable from any thread."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._times: Counter[str] = Counter()
        self._counting = threading.Lock()

    def illegal(self, turn: Turn, move: Any, reason: str) -> None:
        text = f"illegal move: {reason}. The bot returned {repr(move)[:_SHOWN_CHARACTERS]}"
        advise = getattr(DEFAULT_VIEWS.get(turn.game), "advice_on", None)
        advice = advise(move) if advise else None
        self._tell(turn, re.sub(r"\d+|'.*'", "", reason), f"{text}. {advice}" if advice else text)

    def unusable(self, turn: Turn, problem: str) -> None:
        self._tell(turn, problem, f"the turn is lost: {problem}")

    def crashed(self, turn: Turn, error: BaseException) -> None:
        frames = error.__traceback__
        while frames and _is_sdk(frames.tb_frame.f_code.co_filename):
            frames = frames.tb_next
        lines = [line for _, line in traceback.walk_tb(frames)]
        kind = f"{type(error).__name__} at {lines}"
        text = "the bot crashed, and loses the turn"
        is_of_a_dict = isinstance(error, AttributeError) and type(error.obj) is dict
        if is_of_a_dict and turn.game not in DEFAULT_VIEWS:
            text += f". A view of {turn.game} is a dict, unless you annotate `view` with the game's view type"
        self._tell(turn, kind, text, error.with_traceback(frames))

    def let_down(self, turn: Turn, error: BaseException) -> None:
        self._tell(turn, re.sub(r"\d+", "", str(error)), f"the turn was lost to the provider: {error}")

    def out_of_time(self, turn: Turn, thread: int | None) -> None:
        place = _place_of(thread) if thread else None
        text = "time ran out while the bot was still thinking"
        self._tell(turn, "out of time", f"{text}, at {place}" if place else text)

    def late(self, turn: Turn, seconds: float) -> None:
        self._tell(turn, "late", f"the bot answered {seconds:.1f} s after its time")

    def _tell(self, turn: Turn, kind: str, text: str, error: BaseException | None = None) -> None:
        with self._counting:
            self._times[kind] += 1
            times = self._times[kind]
        if _is_power_of_ten(times):
            logger.log(
                logging.ERROR if error else logging.WARNING,
                "%s: %s",
                f"{self._name}, turn {turn.number} of {turn.match}",
                text if times == 1 else f"{text} ({times} times so far)",
                exc_info=error,
            )


def _is_power_of_ten(number: int) -> bool:
    return str(number).rstrip("0") == "1"


def _place_of(thread: int) -> str | None:
    """The line of the bot's own function that a thread has reached."""
    frame = sys._current_frames().get(thread)
    stack = traceback.extract_stack(frame) if frame else []
    calls = (inner for outer, inner in pairwise(stack) if _is_sdk(outer.filename))
    own = next((call for call in calls if not _is_sdk(call.filename)), None)
    return f"{Path(own.filename).name}, line {own.lineno}" if own else None


def _is_sdk(filename: str) -> bool:
    return filename.startswith(_SDK_FOLDER)
