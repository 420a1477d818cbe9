"""How people look on the command line."""

from collections.abc import Sequence

from rich.console import Group, RenderableType

from matinee.cli.layout import facts, table
from matinee.cli.terminal import text
from schemas.findings import Shot
from schemas.people import Enrolment, Person, PersonDetails


def people(found: Sequence[Person]) -> RenderableType:
    if not found:
        return "Nobody is enrolled. Add someone with `matinee people add NAME PHOTO`."
    rows = [
        (each.name, each.description, ", ".join(each.aliases), len(each.photos), each.trailers)
        for each in found
    ]
    return table(["Name", "Description", "Aliases", "Photos", "Trailers"], rows)


def enrolments(done: Sequence[Enrolment]) -> RenderableType:
    known = [each.person for each in done if each.person]
    refusals = [
        text(f"Refused {photo.source}, of {each.name}. {photo.reason}", "red")
        for each in done
        for photo in each.refused
    ]
    return Group(*([people(known)] if known else []), *refusals)


def person(found: PersonDetails) -> RenderableType:
    lines = {
        "Description": found.description,
        "Aliases": ", ".join(found.aliases),
        "Photos": ", ".join(f"#{each}" for each in found.photos) or "none",
        "Trailers": str(found.trailers),
    }
    rows = [
        (e.face, e.id, e.title, f"{e.start:.2f}", "confirmed" if e.confirmed else f"{e.score:.2f}")
        for e in found.sightings
    ]
    seen = ["", table(["Face", "ID", "Title", "Start", "Score"], rows)] if rows else []
    return Group(text(found.name, "bold"), facts(lines), *seen)


def faces_of(shot: Shot) -> str:
    """Each with the id by which it is confirmed or rejected."""
    named = (f"{each.name} #{each.face}" for each in shot.people)
    return ", ".join([*named, *(f"unknown #{each.face}" for each in shot.unknown_faces)])


def judged(shot: Shot) -> RenderableType:
    return text(f"The shot now shows: {faces_of(shot)}")
