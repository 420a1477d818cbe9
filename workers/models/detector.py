"""Finding objects in pictures, with whichever detector the installation chose."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from schemas.records import Detector
from workers.arrays import Array
from workers.batching import batched
from workers.models.runner import Recipe, Runner, Tensors
from workers.video.packs import Sample

_STRIDE = 32  # the networks need sides that are multiples of it
_MOST_BOXES = 100


@dataclass(frozen=True)
class Boxes:
    """The objects in one picture, best first."""

    corners: Array  # x1, y1, x2, y2 in 0-1
    scores: Array
    classes: Array


def weights_file(detector: Detector, cache_folder: Path) -> Path:
    """Where the weights of an Ultralytics detector are kept on this machine."""
    return cache_folder / "detectors" / f"{detector.revision}.pt"


def recipe(detector: Detector, cache_folder: Path) -> Recipe:
    if detector.family == "ultralytics":
        builder, source = "yolo:Yolo", str(weights_file(detector, cache_folder))
    else:
        builder, source = "detr:Detr", detector.revision
    key = f"{detector.family}-{detector.revision[:16]}-1"
    return Recipe(key, f"workers.models.networks.{builder}", (detector.name, source))


class ObjectFinder:
    def __init__(self, network: Runner) -> None:
        self._network = network
        self.labels: list[str] = network.facts["labels"]

    def find(self, samples: Iterable[Sample]) -> Iterator[tuple[Sample, Boxes]]:
        for batch, outputs in self._network.run(self._batches(samples)):
            for sample, *candidates in zip(batch, *outputs, strict=False):
                yield sample, self._best(*candidates)

    def _batches(self, samples: Iterable[Sample]) -> Iterator[tuple[list[Sample], Tensors]]:
        for size, alike in groupby(samples, key=self._input_size):
            for batch in batched(alike, self._network.batch_scale):
                # Padded, since a GPU takes longer to plan for a new shape than to do a trailer.
                rows = self._network.batch_scale if batch[0].seconds else 1  # a still
                pictures = np.zeros((rows, size[1], size[0], 3), np.uint8)
                for sample, picture in zip(batch, pictures, strict=False):
                    cv2.resize(sample.pixels[0], size, picture)
                yield batch, (pictures,)

    def _input_size(self, sample: Sample) -> tuple[int, int]:
        """A slight stretch instead of padding: no pixels are wasted, and boxes need no undoing."""
        height, width = sample.pixels.shape[1:3]
        scale = self._network.facts["side"] / max(width, height) / _STRIDE
        return _STRIDE * max(2, round(width * scale)), _STRIDE * max(2, round(height * scale))

    def _best(self, corners: Array, scores: Array, classes: Array) -> Boxes:
        facts = self._network.facts
        likely = scores > facts["min_score"]
        corners, scores, classes = corners[likely], scores[likely], classes[likely]
        rectangles = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        kept = cv2.dnn.NMSBoxesBatched(
            rectangles.tolist(), scores.tolist(), classes.tolist(), 0, facts["max_overlap"]
        )
        best = np.asarray(kept, int)[:_MOST_BOXES]
        return Boxes(corners[best].clip(0, 1), scores[best], classes[best])
