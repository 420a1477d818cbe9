"""The floor: bare decoding, then bare inference of the frames that Matinee infers."""

from collections import Counter
from pathlib import Path
from time import perf_counter

import av

from schemas.settings import settings
from tasks import analysers
from workers.models import detector_choice
from workers.models.detector import ObjectFinder
from workers.models.xclip import XClip
from workers.video.decode import decode
from workers.video.packs import Sample
from workers.video.spans import Span


class Floor:
    def __init__(self, yolo_weights: Path) -> None:
        every = analysers.using(detector_choice.named(str(yolo_weights), settings().cache))
        self._objects, self._actions = every["objects"], every["actions"]
        self.seconds: dict[str, float] = {}  # of the last file, by step
        self.inferred: Counter[str] = Counter()

    def analyse(self, file: Path) -> None:
        pictures: list[Sample] = []
        clips: list[Sample] = []

        def sample(span: Span) -> None:
            pictures.extend(self._objects.sample(span))
            clips.extend(self._actions.sample(span))

        decode(file, sample)
        frames = sum(len(clip.pixels) for clip in clips)
        self.inferred = Counter(pictures=len(pictures), clips=len(clips), frames=frames)
        with av.open(file) as container:
            stream = container.streams.video[0]
            stream.thread_type = "AUTO"
            steps = {
                "decode": container.decode(stream),
                "objects": ObjectFinder(self._objects.network).find(pictures),
                "actions": XClip(self._actions.network).read(clips),
            }
            for name, results in steps.items():
                began = perf_counter()
                for _ in results:
                    pass
                self.seconds[name] = perf_counter() - began
