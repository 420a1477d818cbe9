"""Objects: labels, boxes and screen time."""

from collections.abc import Iterable, Iterator

import numpy as np

from schemas.findings import Detection, ScreenTime
from workers.analysis.analyser import Analyser, Findings, Shots, block
from workers.arrays import Array, Arrays
from workers.models import detector
from workers.models.runner import Recipe
from workers.video.packs import Sample, frames_of
from workers.video.spans import Span

_PER_SECOND = 1
_SIDE = 640
_WEIGHT = 0.10

_FRAME = np.dtype([("shot", "i4"), ("time", "f8"), ("seconds", "f8")])
_BOX = np.dtype([("frame", "i4"), ("label", "i4"), ("score", "f4"), ("corners", "f4", 4)])


class ObjectAnalyser(Analyser):
    revision = 1

    @property
    def version(self) -> str:
        return f"{self.revision}+{self.setup.detector.revision[:16]}"

    @property
    def recipe(self) -> Recipe:
        return detector.recipe(self.setup.detector, self.setup.cache_folder)

    def sample(self, span: Span) -> Iterator[Sample]:
        if not span.is_black:
            yield from frames_of(span, _PER_SECOND, _SIDE)

    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        finder = detector.ObjectFinder(self.network)
        frames, boxes = [], []
        for number, (sample, found) in enumerate(finder.find(samples)):
            frames.append((sample.shot, sample.times[0], sample.seconds))
            left, top, right, bottom = sample.region
            corners = found.corners * ([right - left, bottom - top] * 2) + [left, top] * 2
            boxes += [
                (number, *box) for box in zip(found.classes, found.scores, corners, strict=True)
            ]
        return {
            "labels": np.array(finder.labels),
            "frames": np.array(frames, _FRAME),
            "boxes": np.array(boxes, _BOX),
        }

    def describe(self, features: Arrays, shots: Shots) -> Findings:
        labels, frames, boxes = features["labels"].tolist(), features["frames"], features["boxes"]
        confidence = np.zeros((len(frames), len(labels)))
        np.maximum.at(confidence, (boxes["frame"], boxes["label"]), boxes["score"])

        duration = shots.edges[-1]
        seconds = frames["seconds"] @ (confidence > 0)
        shares = seconds / duration if duration else np.sign(confidence.sum(axis=0))
        scores = confidence.max(axis=0, initial=0)
        screen_times = [
            ScreenTime(label=labels[i], score=scores[i], seconds=seconds[i], share=shares[i])
            for i in np.lexsort((-scores, -shares))
            if scores[i]
        ]
        pooled = (frames["seconds"] if duration else 1) * (shots.weights[frames["shot"]] > 0)
        shot_of_box = frames["shot"][boxes["frame"]]
        return Findings(
            trailer={"objects": screen_times},
            shots=[
                {"objects": _detections(boxes[shot_of_box == shot], frames, labels)}
                for shot in range(len(shots))
            ],
            blocks={"screen_time": block(np.sqrt(pooled @ confidence), _WEIGHT)},
        )


def _detections(boxes: Array, frames: Array, labels: list[str]) -> list[Detection]:
    """Each label's boxes from the frame where it is clearest, so that nobody is listed twice."""
    best_first = boxes[np.argsort(-boxes["score"], kind="stable")]
    clearest: dict[int, int] = {}
    return [
        Detection(
            label=labels[label], score=score, box=corners.tolist(), time=frames["time"][frame]
        )
        for frame, label, score, corners in best_first
        if clearest.setdefault(label, frame) == frame
    ]
