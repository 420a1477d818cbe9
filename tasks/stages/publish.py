from functools import partial

from sqlalchemy import Connection

from storage import analyses, models, stages, vectors
from storage.database import transaction
from storage.models import Model
from tasks import analysers, features
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import ANALYSERS, DECODE, PUBLISH
from workers import arrays
from workers.analysis.summary import summarise
from workers.arrays import Arrays
from workers.learning import joined
from workers.video.timeline import Timeline


@stage_task(PUBLISH.name)
def publish(attempt: Attempt) -> None:
    trailer_id = attempt.trailer_id
    with transaction() as db:
        committed = stages.outputs(db, trailer_id)
        outputs = {name: committed[name] for name in (DECODE.name, *ANALYSERS)}
        describers = analysers.recorded(db)
        model = models.untrained(db, {name: output.version for name, output in outputs.items()})
    loaded = {name: features.load(output.folder) for name, output in outputs.items()}
    keyframe_of = partial(features.keyframe_key, outputs[DECODE.name].folder)
    timeline = Timeline.from_arrays(loaded[DECODE.name])
    analysis, blocks = summarise(timeline, describers, loaded, keyframe_of)
    with transaction() as db:
        served = models.served(db, hold=True)
        attempt.finish(db)
        analyses.save(db, trailer_id, model.edition_id, analysis, arrays.to_bytes(blocks), outputs)
        _save_vectors(db, trailer_id, model, blocks)
        if served and served.edition_id != model.edition_id:
            _serve_meanwhile(db, trailer_id, served, model, blocks)


def _serve_meanwhile(
    db: Connection, trailer_id: int, served: Model, own: Model, blocks: Arrays
) -> None:
    """A trailer that arrives during a reanalysis joins the served model with what it can."""
    if analyses.blocks(db, served.edition_id, trailer_id) is None and (
        layout := analyses.blocks(db, served.edition_id)
    ):
        alike = {
            name for name, _ in own.analyser_versions.items() & served.analyser_versions.items()
        }
        _save_vectors(
            db, trailer_id, served, joined.masked(blocks, arrays.from_bytes(layout), alike)
        )


def _save_vectors(db: Connection, trailer_id: int, model: Model, blocks: Arrays) -> None:
    if (vector := joined.join(blocks)).any():
        vectors.save(db, trailer_id, model.version, query=vector.tolist(), item=vector.tolist())
