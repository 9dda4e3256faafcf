"""`parley copy-db`."""

from pathlib import Path
from typing import Annotated

import typer

from parley_arena.hosting.process import run_async
from parley_protocol.errors import Refusal
from parley_server.assembly.server import require_drivers, require_postgres
from parley_server.store import StoreError


def copy_db(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A SQLite database.")],
    target: Annotated[str, typer.Argument(metavar="URL", help="A PostgreSQL database with no Parley data.")],
) -> None:
    """Copy a SQLite database into PostgreSQL. Stop its server first, or what it plays later stays behind."""
    require_drivers()
    require_postgres(target, "database")
    from parley_server.store.transfer import copy_into_postgres

    try:
        rows = run_async(copy_into_postgres(source, target))
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
    print(
        f"Copied {source} (tournaments and practices: {rows['tournaments']:,}, matches: {rows['matches']:,})."
    )
