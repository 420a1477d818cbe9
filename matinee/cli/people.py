"""The commands about people."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from matinee.cli.options import Id, Json, OptionalIds

app = typer.Typer(help="Name the people in trailers and stills.", no_args_is_help=True)

Name = Annotated[str, Argument(metavar="NAME")]
FaceId = Annotated[int, Argument(metavar="FACE", help="Its id, from `show` or `people show`.")]
Whom = Annotated[
    str | None, Argument(metavar="[NAME]", help="By default, whom the face was taken for.")
]
Wait = Annotated[bool, Option("--wait", help="Stay until the catalogue has been searched.")]


@app.command()
def add(
    name: Annotated[
        str, Argument(metavar="NAME", help="Or, alone, a folder with a subfolder for each person.")
    ],
    photos: Annotated[
        list[Path] | None, Argument(metavar="[PHOTO]...", help="Each with one face, or folders.")
    ] = None,
    description: Annotated[str | None, Option(help="Such as their role.")] = None,
    aliases: Annotated[
        list[str] | None, Option("--alias", help="Repeat it. They replace the old aliases.")
    ] = None,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Add a person, or more photos of one. Trailers that are here already are searched too."""
    from pydantic import ValidationError

    from matinee.cli import people_views, terminal
    from matinee.service import enrolling
    from workers.ingest.headshots import expand

    try:
        given = expand(name, photos or [], description, aliases)
    except ValidationError as error:
        first = error.errors()[0]
        raise typer.BadParameter(first["msg"], param_hint=str(first["loc"][0])) from None
    enrolled = enrolling.enrol(given)
    has_failed = wait and not _follow()
    terminal.present(enrolled, people_views.enrolments, as_json=as_json)
    if has_failed or any(each.refused for each in enrolled):
        raise typer.Exit(1)


@app.command("list")
def list_people(as_json: Json = False) -> None:
    """List the people."""
    from matinee.cli import people_views, terminal
    from matinee.service import people

    terminal.present(people.listing(), people_views.people, as_json=as_json)


@app.command()
def show(
    name: Name,
    count: Annotated[int, Option("-k", min=1, help="At most so many faces.")] = 100,
    as_json: Json = False,
) -> None:
    """Show a person and where they are seen, the most doubtful first."""
    from matinee.cli import people_views, terminal
    from matinee.service import people

    terminal.present(people.show(people.id_of(name), count), people_views.person, as_json=as_json)


@app.command()
def remove(
    name: Name,
    photo: Annotated[int | None, Option(help="Erase only this photo of theirs.")] = None,
    as_json: Json = False,
) -> None:
    """Erase a person: their photos, vectors and matches."""
    from matinee.cli import terminal
    from matinee.service import enrolling, people

    person = enrolling.remove(people.id_of(name), photo)
    said = f"Erased {person.name}." if photo is None else f"Erased photo {photo} of {person.name}."
    terminal.present(person, lambda _: terminal.text(said), as_json=as_json)


@app.command()
def confirm(face: FaceId, name: Whom = None, as_json: Json = False) -> None:
    """Say whose a face is. It stays so."""
    from matinee.cli import people_views, terminal
    from matinee.service import faces

    terminal.present(faces.confirm(face, name), people_views.judged, as_json=as_json)


@app.command()
def reject(face: FaceId, name: Whom = None, as_json: Json = False) -> None:
    """Say whose a face is not. It stays so."""
    from matinee.cli import people_views, terminal
    from matinee.service import faces

    terminal.present(faces.reject(face, name), people_views.judged, as_json=as_json)


@app.command()
def annotate(
    reference: Id,
    file: Annotated[Path, Argument(dir_okay=False, help="The JPEG to write.")],
    shot: Annotated[int, Option(min=1, help="Of a video, as `show` numbers them.")] = 1,
    as_json: Json = False,
) -> None:
    """Write a copy of a still, or of a shot's keyframe, with its faces framed and named."""
    from matinee.cli import terminal
    from matinee.service import exporting, faces

    jpeg = faces.annotated(reference, shot, first=1)
    exporting.save([jpeg], file)
    terminal.present({"file": file}, lambda _: terminal.text(f"Wrote {file}."), as_json=as_json)


@app.command()
def rescan(
    ids: OptionalIds = None,
    change_model: Annotated[
        bool, Option("--change-model", help="Redo everything with the models in MATINEE_FACES.")
    ] = False,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Seek faces again: in the trailers that you name, or in those where it failed."""
    if change_model and ids:
        raise typer.BadParameter(
            "all trailers share one, so give no ID", param_hint="--change-model"
        )
    from matinee.cli import terminal
    from matinee.service import enrolling, people

    if change_model:
        terminal.say(
            f"Faces are now described by {enrolling.change_model(terminal.complain).name}."
        )
    else:
        enrolling.rescan(ids or [])
    has_failed = wait and not _follow()
    terminal.present(
        people.work(), lambda work: f"Trailers to be searched: {work.waiting:,}", as_json=as_json
    )
    if has_failed:
        raise typer.Exit(1)


def _follow() -> bool:
    """Wait for the search of the catalogue, and say whether it went well."""
    from matinee.cli import terminal
    from matinee.service import people, status, waiting
    from schemas.pipeline import FollowUp
    from tasks.pipeline import FOLLOW_UPS

    if people.work().waiting:
        for warning in status.unattended([FOLLOW_UPS[FollowUp.FACES].queue]):
            terminal.complain(warning)
        terminal.progress("Seeking faces", waiting.follow_faces())
    for warning in (warnings := people.work().warnings):
        terminal.complain(warning)
    return not warnings
