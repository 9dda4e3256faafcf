"""The server's log: one line for each event, for people or as JSON. Nothing in it can forge a line."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any, Literal

LogFormat = Literal["text", "json"]

_events = logging.getLogger("parley_server.events")
_BARE_WORD = re.compile(r"[\w.:/@+-]+")


def log_event(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    """Whatever came from outside belongs in `fields`. Empty ones are left out."""
    present = {key: value for key, value in fields.items() if value not in (None, "")}
    _events.log(level, event, extra={"fields": present})


def start_logging(form: LogFormat, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter() if form == "json" else _TextFormatter())
    logging.basicConfig(level=max(logging.WARNING, logging.getLevelName(level.upper())), handlers=[handler])
    logging.getLogger("parley_server").setLevel(level.upper())
    # The client is told, and a traceback for each bad frame would let it fill the log.
    logging.getLogger("uvicorn.error").addFilter(_is_not_about_bad_text)
    # A full disk can take the log with it, and must not start a second flood of complaints.
    logging.raiseExceptions = False


def _is_not_about_bad_text(record: logging.LogRecord) -> bool:
    return not (record.exc_info and record.exc_info[0] is UnicodeDecodeError)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"time": _time(record), "level": record.levelname.lower(), "event": record.getMessage()}
        line |= _fields(record)
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {key}={_quoted(str(value))}" for key, value in _fields(record).items())
        lines = [f"{_time(record)} {record.levelname:<7} {record.getMessage()}{fields}"]
        if record.exc_info:
            lines += [f"    {line}" for line in self.formatException(record.exc_info).split("\n")]
        return "\n".join(map(_printable, lines))


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return getattr(record, "fields", {})


def _time(record: logging.LogRecord) -> str:
    moment = datetime.fromtimestamp(record.created, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _quoted(text: str) -> str:
    return text if _BARE_WORD.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
