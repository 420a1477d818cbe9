from dataclasses import replace
from functools import partial

from schemas.pipeline import Output
from storage import bucket, stages, trailers
from storage.database import transaction
from tasks import analysers, features, scratch
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import DECODE, FETCH
from workers.video import decode
from workers.video.packs import PackWriter
from workers.video.shots import Transition
from workers.video.spans import Span
from workers.video.timeline import Timeline


@stage_task(DECODE.name)
def decode_once(attempt: Attempt) -> None:
    with transaction() as db:
        earlier = stages.outputs(db, attempt.trailer_id)
        pending = stages.unfinished(db, attempt.trailer_id)
        consumers = {name: each for name, each in analysers.recorded(db).items() if name in pending}
    folder = attempt.folder
    packs = {name: PackWriter(partial(features.save_pack_part, folder, name)) for name in consumers}
    keyframe_times: list[float] = []

    def save(span: Span) -> None:
        attempt.lease.check()
        if span.opens_shot:
            picture = decode.key_picture(span)
            bucket.put(features.keyframe_key(folder, span.shot), decode.keyframe(picture))
            keyframe_times.append(picture.time)
        for name, analyser in consumers.items():
            packs[name].add(analyser.sample(span))

    with scratch.folder() as work:
        bucket.download(earlier[FETCH.name].folder.key(bucket.SOURCE), work / "source")
        timeline = decode.decode(work / "source", save, _known(earlier.get(DECODE.name)))
    for pack in packs.values():
        pack.finish()
    features.save(folder, replace(timeline, keyframe_times=keyframe_times).to_arrays())
    with transaction() as db:
        attempt.finish(db, decode.VERSION)
        trailers.set_kind(db, attempt.trailer_id, timeline.kind)


def _known(earlier: Output | None) -> list[Transition] | None:
    """Shots are found once per version, so that features made at different times line up."""
    if earlier is None or earlier.version != decode.VERSION:
        return None
    return Timeline.from_arrays(features.load(earlier.folder)).transitions
