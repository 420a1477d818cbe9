"""Who is seen in a trailer. It is read beside the report, since names change and reports do not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from schemas.findings import Appearance, CastMember, Face
from schemas.records import TrailerDetails
from storage.database import among
from storage.tables.people import faces, people


def fill_in(db: Connection, trailers: Sequence[TrailerDetails]) -> None:
    """Give the shots their faces, and the trailers their casts."""
    analysed = {each.id: each for each in trailers if each.shots}
    rows = db.execute(
        select(faces.c.id.label("face"), faces.c.is_confirmed.label("confirmed"))
        .add_columns(*faces.c["trailer_id", "time", "box", "score", "is_small"])
        .add_columns(*people.c["name", "description"])
        .select_from(faces.outerjoin(people))
        .where(among(faces.c.trailer_id, analysed))
        .order_by(faces.c.score.desc(), faces.c.id)
    )
    descriptions = {}
    for row in rows.mappings():
        trailer = analysed[row["trailer_id"]]
        shot = trailer.shots[trailer.shot_at(row["time"])]
        if row["name"]:
            # Two shots that a reanalysis has joined each keep their confirmed face.
            shot.faces += row["name"] not in shot.names
            shot.people.append(Appearance.model_validate(dict(row)))
            descriptions[row["name"]] = row["description"]
        else:
            shot.faces += not row["is_small"]
            shot.unknown_faces.append(Face.model_validate(dict(row)))
    for trailer in analysed.values():
        trailer.cast = _cast(trailer, descriptions)


def _cast(trailer: TrailerDetails, descriptions: Mapping[str, str | None]) -> list[CastMember]:
    seen_in = defaultdict(list)
    for number, shot in enumerate(trailer.shots):
        for name in {each.name for each in shot.people}:
            seen_in[name].append(number)

    def member(name: str, shots: list[int]) -> CastMember:
        seconds = sum(trailer.shots[each].end - trailer.shots[each].start for each in shots)
        share = seconds / trailer.duration if trailer.duration else 1
        return CastMember(
            name=name, description=descriptions[name], seconds=seconds, share=share, shots=shots
        )

    members = (member(name, shots) for name, shots in seen_in.items())
    return sorted(members, key=lambda each: (-each.seconds, each.name))
