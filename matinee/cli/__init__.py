"""The command line. Each command imports what it needs as it runs, so that all start quickly."""

import json
import sys

import typer

from matinee.cli import care, catalogue, intake, learning, stack, watch
from schemas.errors import MatineeError

app = typer.Typer(
    help="Matinee analyses movie trailers, and says what is in them and which are alike.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (stack.app, intake.app, catalogue.app, learning.app, care.app):
    app.add_typer(commands)
app.add_typer(watch.app, name="watch", rich_help_panel="Adding")


def main() -> None:
    try:
        app(prog_name="matinee")
    except MatineeError as error:
        from matinee.cli.terminal import complain

        complain(str(error))
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(1)
