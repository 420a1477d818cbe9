"""The follow-up that finds a trailer's faces, and names them."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection

from schemas.errors import MatineeError
from schemas.findings import Kind
from schemas.people import FaceModel, SeenFace
from schemas.pipeline import FollowUp, Output
from schemas.settings import settings
from storage import bucket, faces, follow_ups, headshots, stages
from storage.database import Lock, lock, transaction
from tasks import features, scratch
from tasks.lease import Lease
from tasks.pipeline import DECODE, FETCH
from workers.arrays import Array
from workers.faces import loading, pictures
from workers.faces.finding import faces_in
from workers.faces.matching import Gallery
from workers.video.timeline import Timeline

_STILL_SIDE = 2560


def are_wanted(db: Connection) -> bool:
    """Ask before locking any row. A first enrolment waits for this transaction, and so sees it."""
    lock(db, Lock.PEOPLE, shared=True)
    return headshots.model(db) is not None


def find(trailer_id: int, token: int, lease: Lease) -> None:
    with transaction() as db:
        model, outputs = headshots.model(db), stages.outputs(db, trailer_id)
    timeline = Timeline.from_arrays(features.load(outputs[DECODE.name].folder))
    seen = list(_search(outputs, timeline, model, lease)) if model else []
    with transaction() as db:
        lock(db, Lock.PEOPLE, shared=True)
        stages.hold_trailer(db, trailer_id)
        # A change of model calls this attempt off, so its vectors are of the current one.
        follow_ups.errand(FollowUp.FACES, trailer_id).finish(db, token)
        faces.replace(db, trailer_id, seen, timeline.edges.tolist())
        rematch(db, [trailer_id])


def rematch(db: Connection, trailer_ids: Sequence[int] | None = None) -> None:
    """Name the stored faces of these trailers, or of all. It needs no model to be loaded."""
    if model := headshots.model(db):
        gallery = Gallery(headshots.vectors(db), loading.limit_of(model))
        faces.rename(db, gallery.name, trailer_ids)


def forget_lookalikes(db: Connection, person_id: int) -> None:
    """Erase the vectors of unknown faces that may be this person's, lest another get them."""
    if model := headshots.model(db):
        theirs = [each for each in headshots.vectors(db) if each[0] == person_id]
        faces.forget_unnamed(db, Gallery(theirs, loading.limit_of(model)).resembling)


def picture(outputs: Mapping[str, Output], kind: Kind, shot: int) -> Array:
    """The one in which a shot's faces are sought: a still's source, or else the keyframe."""
    try:
        if kind is Kind.VIDEO:
            key = features.keyframe_key(outputs[DECODE.name].folder, shot)
            return pictures.from_jpeg(bucket.get(key))
        with scratch.folder() as work:
            bucket.download(outputs[FETCH.name].folder.key(bucket.SOURCE), work / "source")
            return pictures.read(work / "source", _STILL_SIDE)
    except bucket.MissingObjectError:
        raise MatineeError("The trailer's picture is missing from the bucket.") from None


def _search(
    outputs: Mapping[str, Output], timeline: Timeline, model: FaceModel, lease: Lease
) -> Iterator[SeenFace]:
    recogniser, edges = loading.load(model, settings().faces), timeline.edges.tolist()
    for shot, is_black in enumerate(timeline.is_black):
        lease.check()
        if not is_black:
            when = edges[shot], edges[shot + 1], timeline.keyframe_time(shot)
            for face in faces_in(picture(outputs, timeline.kind, shot), recogniser):
                yield SeenFace(shot, *when, *face)
