"""Running the house-style captioner on a trailer's keyframes."""

from functools import cache

import numpy as np

from schemas.findings import Mark
from schemas.pipeline import FollowUp
from schemas.settings import settings
from storage import bucket, captions, catalogue, follow_ups, pointer, stages
from storage.captions import SEVERAL, Written
from storage.database import transaction
from tasks import versions
from tasks.lease import Lease
from workers.arrays import Array
from workers.captions import encoding
from workers.captions.model import Captioner
from workers.models import runner
from workers.models.runner import Runner, within_memory


def write(trailer_id: int, token: int, lease: Lease) -> None:
    with transaction() as db:
        model = pointer.served(db)
        shots = [shot for each in catalogue.details(db, [trailer_id]) for shot in each.shots]
    keyframes, rows = [shot.keyframe for shot in shots if shot.mark != Mark.BLACK], []
    if captioner := versions.weights(model).captions:
        for keyframe in keyframes:
            lease.check()
            rows += _each_case(captioner, keyframe, *grids([bucket.get(keyframe)]))
    with transaction() as db:
        stages.hold_trailer(db, trailer_id)
        follow_ups.errand(FollowUp.CAPTIONS, trailer_id).finish(db, token)
        captions.save_written(db, trailer_id, model.captioner or "", rows)


def grids(jpegs: list[bytes]) -> list[Array]:
    return within_memory(lambda: list(encoding.grids(_encoder(), jpegs)))


@cache
def _encoder() -> Runner:
    return runner.load(encoding.RECIPE, settings().cache)


def _each_case(captioner: Captioner, keyframe: str, grid: Array) -> list[Written]:
    found = []
    for people, written in enumerate(captioner.write_for_each(grid, range(SEVERAL + 1))):
        if written.is_babble:
            continue
        levels = 255 * written.attention / written.attention.max(axis=(1, 2), keepdims=True)
        found.append(Written(keyframe, people, written.words, levels.astype(np.uint8).tobytes()))
    return found
