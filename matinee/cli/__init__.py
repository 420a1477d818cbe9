"""The command line. Each command imports what it needs as it runs, so that all start quickly."""

import json
import sys

import typer

from matinee.cli import (
    audiences,
    captions,
    care,
    catalogue,
    exporting,
    footage,
    intake,
    learning,
    people,
    stack,
    viewings,
    watch,
    web,
    webhooks,
)
from schemas.errors import MatineeError
from workers import garbage

app = typer.Typer(
    help="Matinee analyses movie trailers, and says what is in them and which are alike.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    stack.app,
    intake.app,
    catalogue.app,
    footage.app,
    exporting.app,
    audiences.app,
    web.app,
    learning.app,
    care.app,
):
    app.add_typer(commands)
app.add_typer(viewings.app, name="viewings", rich_help_panel="Learning")
app.add_typer(people.app, name="people", rich_help_panel=catalogue.PANEL)
app.add_typer(captions.app, name="captions", rich_help_panel=catalogue.PANEL)
app.add_typer(web.tokens, name="tokens", rich_help_panel=web.PANEL)
app.add_typer(webhooks.app, name="webhooks", rich_help_panel=web.PANEL)
app.add_typer(watch.app, name="watch", rich_help_panel="Adding")


def main() -> None:
    garbage.collect_rarely()
    try:
        app(prog_name="matinee")
    except MatineeError as error:
        from matinee.cli.terminal import complain

        complain(str(error))
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(1)
