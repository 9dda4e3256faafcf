"""`parley backup` and `copy-db`."""

from pathlib import Path
from typing import Annotated

import typer

from parley_arena.hosting.process import run_async
from parley_protocol.errors import Refusal
from parley_server.assembly.server import require_postgres
from parley_server.store import StoreError
from parley_server.store.backup import back_up


def backup(
    target: Annotated[Path, typer.Argument(metavar="FILE", help="The copy to make.")],
    db: Annotated[str, typer.Option(envvar="PARLEY_DB", help="The server's SQLite file.")] = "parley.db",
) -> None:
    """Copy a SQLite database, even while it is in use. To restore it, serve the copy."""
    if "://" in db:
        raise Refusal("bad_message", "this copies SQLite files; back PostgreSQL up with pg_dump")
    try:
        tournaments, matches, damage = back_up(Path(db).expanduser(), target)
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
    if damage:
        found = "; ".join(damage)
        raise Refusal(
            "bad_file", f"{db} is damaged, and so is the copy {target}; keep your older ones. {found}"
        )
    print(f"Saved {target} (tournaments: {tournaments:,}, finished matches: {matches:,}).")
    print("It holds the secrets of running tournaments, so keep it private.")
    print("If you restore it, entrants may have seen the scenarios of the matches that are now in play.")


def copy_db(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A SQLite database.")],
    target: Annotated[str, typer.Argument(metavar="URL", help="A PostgreSQL database with no Parley data.")],
) -> None:
    """Copy a SQLite database into PostgreSQL. Stop its server first, or what it plays later stays behind."""
    require_postgres(target, "database")
    from parley_server.store.postgres import copy_into_postgres

    try:
        rows = run_async(copy_into_postgres(source, target))
    except StoreError as error:
        raise Refusal("unavailable", str(error)) from None
    print(
        f"Copied {source} (tournaments and practices: {rows['tournaments']:,}, matches: {rows['matches']:,})."
    )
