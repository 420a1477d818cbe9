"""The columns of each table that is exported."""

from collections.abc import Iterable, Iterator
from datetime import date

from schemas.audiences import Prospect
from schemas.findings import Label, Shot
from schemas.records import TopList, TrailerDetails
from workers.exports.writers import Columns, Layout, Row

_LABELS_IN_CELL = 3
_TONE, _MOTION = ("brightness", "contrast", "saturation"), ("camera", "subject")


def _columns(*runs: tuple[type, str]) -> Columns:
    return {name: kind for kind, names in runs for name in names.split()}


_TRAILER = _columns(
    (int, "id"),
    (str, "external_id title"),
    (int, "year"),
    (str, "synopsis source kind state error"),
    (float, "duration"),
    (int, "width height shots"),
    (list, "genres predicted_genres objects actions tags"),
    (date, "available_from available_until"),
)
_PAIR = _columns(
    (int, "id"),
    (str, "external_id title"),
    (int, "rank similar_id"),
    (str, "similar_external_id similar_title"),
    (float, "score"),
    (int, "model"),
)
_SHOT = _columns(
    (int, "shot"),
    (float, "start end duration"),
    (str, "transition mark"),
    (list, "actions objects palette"),
    (float, " ".join([*_TONE, *_MOTION])),
    (list, "people"),
    (str, "caption"),
)
_PROSPECT = _columns(
    (str, "viewer"), (float, "score"), (bool, "attended"), (float, "expected_audience")
)


def shot_row(number: int, shot: Shot) -> Row:
    return {
        "shot": number,
        **{name: getattr(shot, name) for name in ("start", "end", "transition", "mark")},
        "duration": round(shot.end - shot.start, 4),
        "actions": _labels(shot.actions)[:_LABELS_IN_CELL],
        "objects": _labels(shot.objects),
        "people": shot.names,
        "caption": shot.caption,
        "palette": [each.hex for each in shot.colour.palette] if shot.colour else [],
        **{name: getattr(shot.colour, name, None) for name in _TONE},
        **{name: getattr(shot.motion, name, None) for name in _MOTION},
    }


def _trailer_rows(trailer: TrailerDetails) -> Iterator[Row]:
    row = {name: getattr(trailer, name) for name in _TRAILER} | {"shots": len(trailer.shots)}
    for name in ("predicted_genres", "objects", "actions"):
        row[name] = _labels(getattr(trailer, name))[:_LABELS_IN_CELL]
    yield row


def _pair_rows(top: TopList) -> Iterator[Row]:
    for rank, match in enumerate(top.similar, 1):
        other = {f"similar_{name}": getattr(match, name) for name in ("id", "external_id", "title")}
        yield vars(top) | other | {"rank": rank, "score": match.score}


def _shot_rows(trailer: TrailerDetails) -> Iterator[Row]:
    return (shot_row(number, shot) for number, shot in enumerate(trailer.shots, 1))


def _labels(found: Iterable[Label]) -> list[str]:
    return list(dict.fromkeys(each.label for each in found))


TRAILERS = Layout(_TRAILER, _trailer_rows)
TOP_LISTS = Layout(_PAIR, _pair_rows)
SHOTS = Layout(_SHOT, _shot_rows)
PROSPECTS = Layout[Prospect](_PROSPECT, lambda each: [vars(each)])
