from storage import stages
from storage.database import transaction
from tasks import analysers, features
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import ANALYSERS, DECODE
from workers.models.runner import within_memory
from workers.video.packs import read_pack


def analyse(attempt: Attempt) -> None:
    name = attempt.claim.stage
    with transaction() as db:
        analyser = analysers.recorded(db)[name]
        decoded = stages.outputs(db, attempt.trailer_id)[DECODE.name]
    analysers.prepare(analyser)

    def load_part(number: int) -> bytes:
        attempt.lease.check()
        return features.load_pack_part(decoded.folder, name, number)

    features.save(attempt.folder, within_memory(lambda: analyser.analyse(read_pack(load_part))))
    with transaction() as db:
        attempt.finish(db, analysers.feature_version(analyser, decoded.version))


for registered in ANALYSERS:
    stage_task(registered)(analyse)
