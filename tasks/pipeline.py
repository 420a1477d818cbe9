"""The stages that every trailer goes through."""

from typing import NamedTuple

from schemas.pipeline import FollowUp, Queue, Stage, Step


class Registration(NamedTuple):
    queue: Queue
    path: str  # not the thing itself, so that sending a message imports no numerical library


ANALYSERS = {
    "colour": Registration(Queue.CPU, "workers.analysis.colour:ColourAnalyser"),
    "motion": Registration(Queue.CPU, "workers.analysis.motion:MotionAnalyser"),
    "fingerprints": Registration(Queue.CPU, "workers.analysis.fingerprints:FingerprintAnalyser"),
    "objects": Registration(Queue.DETECT, "workers.analysis.objects:ObjectAnalyser"),
    "actions": Registration(Queue.ACTION, "workers.analysis.actions:ActionAnalyser"),
}
FOLLOW_UPS = {
    FollowUp.FACES: Registration(Queue.CPU, "tasks.faces:find"),
    FollowUp.CAPTIONS: Registration(Queue.DETECT, "tasks.captions:write"),
}

FETCH = Stage("fetch", Step.FETCH, Queue.INGEST)
DECODE = Stage("decode", Step.DECODE, Queue.CPU)
PUBLISH = Stage("publish", Step.PUBLISH, Queue.CPU)

PIPELINE = (
    FETCH,
    DECODE,
    *(Stage(name, Step.ANALYSE, queue) for name, (queue, _) in ANALYSERS.items()),
    PUBLISH,
)

WATCH = "watch"  # on the ingest queue
# The tasks of the train queue.
TRAIN, TRAIN_IF_CHANGED, REFRESH = "train", "train-if-changed", "refresh-vectors"
INDEX = "index-vectors"
