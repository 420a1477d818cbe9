"""The commands that run the web app, let people into it, and ask it."""

from typing import Annotated

import typer

from matinee.cli.options import Json

app = typer.Typer()
tokens = typer.Typer(help="Who may use the web app and the API.", no_args_is_help=True)
PANEL = "The web app"

Name = Annotated[str, typer.Argument(help="Whose it is. It is revoked by this name.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Let it change nothing.")]


@app.command(rich_help_panel=PANEL)
def serve(
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Instead of MATINEE_WEB_LISTEN.")
    ] = None,
) -> None:
    """Run the web app and the API. `up` does this for you."""
    from matinee.cli import terminal
    from matinee.cli.listening import bound
    from matinee.service import setup
    from matinee.web import app as web
    from schemas.settings import settings
    from tasks import presence

    setup.wait_for_servers()
    setup.install(terminal.say)
    with bound(address := listen or settings().web_listen) as listener:
        terminal.say(f"Serving on {address}. `matinee login` prints a link that logs in.")
        presence.announce([presence.WEB])
        web.serve(listener)


@app.command(rich_help_panel=PANEL)
def login(name: Name = "owner", read_only: ReadOnly = False, as_json: Json = False) -> None:
    """Print a link that logs in, for you or for a colleague. It works for three days."""
    from matinee.cli import terminal
    from matinee.service import access

    grant = access.login_link(name, can_write=not read_only)
    terminal.present(grant, lambda _: terminal.line(grant.link), as_json=as_json)


def invite() -> None:
    from matinee.cli import terminal
    from matinee.service import access

    terminal.say(f"\nOpen {access.login_link().link}\n")


@app.command(rich_help_panel="The catalogue")
def search(
    text: Annotated[
        str, typer.Argument(help='What is on the screen, such as "car chase at night".')
    ],
    count: Annotated[int, typer.Option("-k", min=1, help="At most so many moments.")] = 10,
    as_json: Json = False,
) -> None:
    """Find moments in trailers."""
    from matinee.cli import terminal
    from matinee.cli.layout import table
    from matinee.service import asking

    found = asking.search(text, count)
    rows = [(m.id, m.title, f"{m.start:.2f}", f"{m.end:.2f}", f"{m.score:.2f}") for m in found]
    drawn = table(["ID", "Title", "Start", "End", "Score"], rows) if rows else "Nothing fits."
    terminal.present(found, lambda _: drawn, as_json=as_json)


@tokens.command()
def create(name: Name, read_only: ReadOnly = False, as_json: Json = False) -> None:
    """Print a new token for a program. It cannot be shown again."""
    from matinee.cli import terminal
    from matinee.service import access

    grant = access.create_token(name, can_write=not read_only)
    terminal.present(grant, lambda _: terminal.line(grant.token), as_json=as_json)


@tokens.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List who has a token, a login link or a session."""
    from matinee.cli import terminal
    from matinee.cli.layout import moment, table
    from matinee.service import access

    found = access.listing()
    rows = [
        (
            e.name,
            "read-write" if e.can_write else "read-only",
            moment(e.created_at),
            "yes" * e.has_token,
            e.sessions,
        )
        for e in found
    ]
    drawn = table(["Name", "Rights", "Since", "Token", "Sessions"], rows)
    terminal.present(found, lambda _: drawn, as_json=as_json)


@tokens.command()
def revoke(name: Name, as_json: Json = False) -> None:
    """End a name's token, links and sessions at once."""
    from matinee.cli import terminal
    from matinee.service import access

    access.revoke(name)
    terminal.present(
        {"revoked": name}, lambda _: terminal.text(f"Revoked {name}."), as_json=as_json
    )
