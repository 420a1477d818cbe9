from functools import partial

from schemas.pipeline import FollowUp
from storage import analyses, follow_ups, library, models, pointer, stages
from storage.database import transaction
from tasks import analysers, encoding, faces, features
from tasks.attempt import Attempt, stage_task
from tasks.follow_ups import send
from tasks.indexes import footage, moments
from tasks.pipeline import ANALYSERS, DECODE, PUBLISH
from workers import arrays
from workers.analysis.summary import summarise
from workers.video.timeline import Timeline


@stage_task(PUBLISH.name)
def publish(attempt: Attempt) -> None:
    trailer_id = attempt.trailer_id
    with transaction() as db:
        committed = stages.outputs(db, trailer_id)
        outputs = {name: committed[name] for name in (DECODE.name, *ANALYSERS)}
        describers = analysers.recorded(db)
        own = models.untrained(db, {name: output.version for name, output in outputs.items()})
    loaded = {name: features.load(output.folder) for name, output in outputs.items()}
    keyframe_of = partial(features.keyframe_key, outputs[DECODE.name].folder)
    timeline = Timeline.from_arrays(loaded[DECODE.name])
    analysis, blocks, extras = summarise(timeline, describers, loaded, keyframe_of)
    stored = {"blocks": arrays.to_bytes(blocks), "extras": arrays.to_bytes(extras, compress=False)}
    with transaction() as db:
        has_faces_to_find = faces.are_wanted(db)
        served = pointer.hold(db).served
        attempt.finish(db)
        analyses.save(db, trailer_id, own.edition_id, analysis, outputs, **stored)
        library.save(db, trailer_id, analysis)
        for index in (footage, moments):
            index.update(db, trailer_id, analysis, loaded)
        if served.captioner:
            follow_ups.request(db, FollowUp.CAPTIONS, [trailer_id])
        for model in {own, served}:
            encoding.encode(db, model, [trailer_id])
        is_prompt = has_faces_to_find and not stages.is_reanalysis(db, attempt.claim)
        if has_faces_to_find:
            follow_ups.request(db, FollowUp.FACES, [trailer_id], is_prompt=is_prompt)
    if is_prompt:
        send(FollowUp.FACES, is_prompt=True)
