"""A trailer's shots as an OpenTimelineIO timeline, for editing programs."""

from pathlib import PurePosixPath
from urllib.parse import quote

from pydantic_core import to_json

from schemas.links import is_link
from schemas.records import TrailerDetails
from workers.exports.layouts import shot_row

# Editing programs want a usual rate. Times are not rounded to it, so they hold for any video.
_RATE = 24.0

Node = dict[str, object]


def timeline(trailer: TrailerDetails) -> bytes:
    media = _node(
        "ExternalReference.1",
        target_url=_url(trailer.source),
        available_range=_range(0, trailer.shots[-1].end),
    )
    clips = [
        _node(
            "Clip.2",
            name=f"Shot {number}",
            source_range=_range(shot.start, shot.end),
            media_references={"DEFAULT_MEDIA": media},
            active_media_reference_key="DEFAULT_MEDIA",
            metadata={"matinee": shot_row(number, shot)},
        )
        for number, shot in enumerate(trailer.shots, 1)
    ]
    track = _node("Track.1", name="Shots", kind="Video", children=clips)
    whole = _node(
        "Timeline.1",
        name=trailer.title,
        tracks=_node("Stack.1", name="tracks", children=[track]),
        metadata={"matinee": {"id": trailer.id, "external_id": trailer.external_id}},
    )
    return to_json(whole, indent=2) + b"\n"


def _node(schema: str, **fields: object) -> Node:
    return {"OTIO_SCHEMA": schema, **fields}


def _range(start: float, end: float) -> Node:
    frames = (end - start) * _RATE or 1.0  # a still lasts for one
    return _node("TimeRange.1", start_time=_time(start * _RATE), duration=_time(frames))


def _time(frames: float) -> Node:
    return _node("RationalTime.1", rate=_RATE, value=float(round(frames, 4)))


def _url(source: str) -> str:
    if is_link(source):
        return source
    return f"file://{quote(source)}" if PurePosixPath(source).is_absolute() else quote(source)
