"""The folder that a run leaves for its host: the gradebook, the export and each entry's log."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from parley_arena.entrants.sandbox.log import Log
from parley_arena.entrants.specs import AnyEntrant, ProgramEntrant
from parley_protocol.errors import Refusal
from parley_protocol.helpers.spreadsheets import Cell, write_csv
from parley_protocol.names import name_key
from parley_server.assembly.serving import Server
from parley_server.export.gradebook import gradebook
from parley_server.export.writing import Export
from parley_server.referee.requests.queries import GetStateAndInfo

GRADES, EXPORT, LOGS = "grades.csv", "export.jsonl", "logs"
_NOT_IN_A_FILENAME = re.compile(r'[<>:"/\\|?*%]|^\.')
_FILENAME_BYTES = 240


def causes_of_lost_turns(entrants: Iterable[AnyEntrant]) -> dict[str, str]:
    return {
        entrant.name: "; ".join(
            f"{cause} ({turns:,} turn{'s' * (turns > 1)})" for cause, turns in losses.most_common(3)
        )
        for entrant in entrants
        if isinstance(entrant, ProgramEntrant) and (losses := entrant.bot.losses)
    }


async def write_grades(
    folder: Path, server: Server, tournament: str, left_out: Mapping[str, str], causes: Mapping[str, str]
) -> None:
    """The gradebook and the export. `causes` say what went wrong for those that played."""
    services = server.services
    current = await services.tournaments.ask(tournament, GetStateAndInfo())
    seats = (await services.tournaments.recorder(tournament)).rulebook.seats
    headings, *played = gradebook(current.info, await services.roster(tournament).attendance(), seats)
    blanks: list[Cell] = [None] * (len(headings) - 2)
    rows = [[*row, causes.get(str(row[0]))] for row in played]
    rows += [[name, "left out", *blanks, cause] for name, cause in left_out.items()]
    rows.sort(key=lambda row: name_key(str(row[0])))
    try:
        with (folder / EXPORT).open("wb") as file:
            async for chunk in Export(services.store, services.plugins, current, None, notes=False).chunks():
                file.write(chunk)
        (folder / GRADES).write_bytes(write_csv([[*headings, "cause"], *rows]).encode(errors="replace"))
    except OSError as error:
        raise _cannot_save(error) from None


def write_logs(folder: Path, logs: Mapping[str, Log], left_out: Mapping[str, str], append: bool) -> None:
    for name, cause in left_out.items():
        logs[name].note(f"left out: {cause}")
    try:
        (folder / LOGS).mkdir(exist_ok=True)
        for name, log in logs.items():
            with (folder / LOGS / f"{filename_for(name)}.log").open("ab" if append else "wb") as file:
                file.write(log.text.encode())
    except OSError as error:
        raise _cannot_save(error) from None


def filename_for(name: str) -> str:
    """It is neither hidden nor a path."""
    escaped = _NOT_IN_A_FILENAME.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return escaped.encode()[:_FILENAME_BYTES].decode(errors="ignore")


def _cannot_save(error: OSError) -> Refusal:
    return Refusal("bad_setting", f"can't save to {error.filename or 'the folder'}: {error.strerror}")
