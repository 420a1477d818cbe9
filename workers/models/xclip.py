"""X-CLIP: one pass over a clip gives its actions, its vector and its likeness to some prompts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workers.arrays import Array
from workers.models.runner import Recipe, Runner, Tensors
from workers.video.packs import Sample

NAME = "microsoft/xclip-base-patch32"
REVISION = "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"
RECIPE = Recipe("xclip-2", "workers.models.networks.xclip:XClipNetwork", (NAME, REVISION))

SIDE = 224
CLIP_FRAMES = 8
_BATCH_FRAMES = 8


@dataclass(frozen=True)
class ClipReading:
    vector: Array
    actions: Array  # probabilities
    genres: Array  # logits
    card: Array  # the probability that the clip is a title card or a logo


class XClip:
    def __init__(self, network: Runner) -> None:
        self._network = network
        self.actions: list[str] = network.facts["actions"]
        self.genres: list[str] = network.facts["genres"]

    def read(self, clips: Iterable[Sample]) -> Iterator[tuple[Sample, ClipReading]]:
        batches = ((batch, _inputs(batch)) for batch in self._batched(clips))
        for batch, outputs in self._network.run(batches):
            for clip, *reading in zip(batch, *outputs, strict=True):
                yield clip, ClipReading(*reading)

    def _batched(self, clips: Iterable[Sample]) -> Iterator[list[Sample]]:
        batch: list[Sample] = []
        for clip in clips:
            batch.append(clip)
            if sum(len(each.pixels) for each in batch) >= _BATCH_FRAMES * self._network.batch_scale:
                yield batch
                batch = []
        if batch:
            yield batch


def _inputs(clips: Sequence[Sample]) -> Tensors:
    offsets = np.cumsum([0, *(len(clip.pixels) for clip in clips[:-1])])
    slots = np.stack([np.unique(clip.times, return_inverse=True)[1] for clip in clips])
    slots += offsets[:, None]
    homes = np.unique(slots, return_index=True)[1]
    return np.concatenate([clip.pixels for clip in clips]), slots, homes
