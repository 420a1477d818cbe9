"""Keyframes and videos, passed on from the bucket, which no browser reaches."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Header
from starlette.responses import Response, StreamingResponse

from matinee.service import library, playing
from matinee.web.api.parameters import Number
from schemas.errors import MatineeError
from storage import bucket

router = APIRouter(prefix="/media", tags=["Media"])

_KEPT = {"Cache-Control": "private, max-age=3600"}


@router.get("/{trailer_id}/poster.jpg", response_class=Response)
def poster(trailer_id: Number) -> Response:
    """The keyframe that stands for the whole trailer."""
    return keyframe(trailer_id, library.card(str(trailer_id)).poster or 0)


@router.get("/{trailer_id}/{shot}.jpg", response_class=Response)
def keyframe(trailer_id: Number, shot: Number) -> Response:
    """Shots count from 0."""
    return Response(library.keyframe(trailer_id, shot), headers=_KEPT, media_type="image/jpeg")


@router.get("/{trailer_id}/playable", response_class=Response)
def playable(trailer_id: Number, range: Annotated[str, Header()] = "") -> Response:
    """The video or still in a form that browsers show, once its `playback` is ready."""
    found = playing.playback(trailer_id)
    if found.key is None or found.size is None:
        raise MatineeError(found.error or "A copy that browsers can play is still being made.")
    headers = _KEPT | {"Accept-Ranges": "bytes"}
    asked = _asked(range, found.size)
    start, end = asked or (0, found.size)
    if start >= end:
        unmet = {"Content-Range": f"bytes */{found.size}"}
        return Response(status_code=HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers=unmet)
    headers["Content-Length"] = str(end - start)
    status = HTTPStatus.OK
    if asked:
        status = HTTPStatus.PARTIAL_CONTENT
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{found.size}"
    return StreamingResponse(
        bucket.stretch(found.key, start, end), status, headers, found.media_type
    )


def _asked(header: str, size: int) -> tuple[int, int] | None:
    """None for no range, or for several, which a server may ignore."""
    if not (found := re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", header)) or header == "bytes=-":
        return None
    first, last = found.groups()
    if not first:
        return max(size - int(last), 0), size
    return int(first), min(int(last) + 1, size) if last else size
