"""The commands that teach Matinee, train it, and choose the version that it serves."""

from typing import Annotated

import typer

from matinee.cli.options import Id, Json

app = typer.Typer()
models_app = typer.Typer()
_PANEL = "Learning"
app.add_typer(models_app, name="models", rich_help_panel=_PANEL)

Version = Annotated[int, typer.Argument(min=0, help="As `matinee models` lists it.")]


@app.command(rich_help_panel=_PANEL)
def train(
    wait: Annotated[bool, typer.Option("--wait", help="Stay, and show the report.")] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Try every network, not only the last winners.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For all that is random.")] = 0,
    as_json: Json = False,
) -> None:
    """Learn from the catalogue, and serve the result if it is better."""
    from matinee.cli import reports, terminal
    from matinee.service import status, training
    from schemas.pipeline import Queue, State

    run = training.start(compare=compare, seed=seed)
    for warning in status.unattended([Queue.TRAIN]):
        terminal.complain(warning)
    if wait:
        terminal.steps((now.step or "Waiting", now.progress) for now in training.follow(run))
        run = training.outcome(run.id)
    terminal.present(run, reports.training, as_json=as_json)
    if run.state is State.FAILED:
        raise typer.Exit(1)


@app.command(rich_help_panel=_PANEL)
def mark(
    reference: Id,
    other: Id,
    good: Annotated[bool, typer.Option("--good/--bad", help="What kind of match they are.")] = True,
    clear: Annotated[bool, typer.Option("--clear", help="Take the mark away.")] = False,
    as_json: Json = False,
) -> None:
    """Mark two films as a good or a bad match, for the next training to learn from."""
    from matinee.cli import terminal
    from matinee.service.teaching import mark

    is_good = None if clear else good
    mark(reference, other, is_good=is_good)
    message = "They have no mark." if clear else f"Marked as a {'good' if good else 'bad'} match."
    terminal.present({"good": is_good}, lambda _: message, as_json=as_json)


@models_app.callback(invoke_without_command=True)
def models(context: typer.Context, as_json: Json = False) -> None:
    """List the model's versions, or choose the one that is served."""
    if context.invoked_subcommand is None:
        _list_versions(as_json=as_json)


@models_app.command()
def show(version: Version, as_json: Json = False) -> None:
    """Show a version's whole report."""
    from matinee.cli import reports, terminal
    from matinee.service import promoting

    terminal.present(promoting.one(version), reports.version, as_json=as_json)


@models_app.command()
def promote(version: Version, as_json: Json = False) -> None:
    """Serve this version, and pin it so that no training replaces it."""
    from matinee.service import promoting

    promoting.promote(version)
    _list_versions(as_json=as_json)


@models_app.command()
def rollback(as_json: Json = False) -> None:
    """Serve the version that was served before this one, and pin it."""
    from matinee.service import promoting

    promoting.rollback()
    _list_versions(as_json=as_json)


@models_app.command()
def unpin(as_json: Json = False) -> None:
    """Let trainings replace the served version again."""
    from matinee.service import promoting

    promoting.unpin()
    _list_versions(as_json=as_json)


def _list_versions(*, as_json: bool) -> None:
    from matinee.cli import reports, terminal
    from matinee.service import promoting

    terminal.present(promoting.listing(), reports.versions, as_json=as_json)
