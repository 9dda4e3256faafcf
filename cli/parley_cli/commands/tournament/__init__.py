"""`parley tournament`."""

import typer

from parley_cli.commands.tournament import controls, entry, results

app = typer.Typer(no_args_is_help=True, help="Create, control and export tournaments.")

for module in (entry, controls, results):
    app.add_typer(module.app)
