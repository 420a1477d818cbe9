"""Scores the shot finder, and PySceneDetect beside it, on real footage and on generated edits.

    python -m benchmarks.shots

A detection, at its midpoint, is right if it is within two frames of a true boundary that no other
detection has claimed. The finder's settings were chosen on the even-numbered action clips and on
seeds below 100, so the edits here use the odd-numbered clips and later seeds.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import cv2
import numpy as np
from scenedetect import AdaptiveDetector, detect

from benchmarks import report
from benchmarks.edits import Boundary, load_source, write_edit
from benchmarks.inputs import data
from workers.video.reader import Video
from workers.video.shots import ShotFinder, thumbnail

Edited = tuple[Path, Sequence[Boundary]]

SEEDS = range(100, 112)
TOLERANCE_FRAMES = 2
TARGET_F1 = 0.85
KINDS = ("cut", "dissolve", "fade", "gradual")


@dataclass
class Score:
    detections: int = 0
    expected: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)

    def add(self, detections: Sequence[float], boundaries: Sequence[Boundary]) -> None:
        """Takes one video's detections, as frame numbers."""
        self.detections += len(detections)
        unclaimed = sorted(detections)
        for boundary in sorted(boundaries, key=lambda boundary: boundary.last):
            self.expected[boundary.kind] += 1
            first, last = boundary.first - TOLERANCE_FRAMES, boundary.last + TOLERANCE_FRAMES
            if near := [frame for frame in unclaimed if first <= frame <= last]:
                unclaimed.remove(near[0])
                self.matched[boundary.kind] += 1

    @property
    def f1(self) -> float:
        return 2 * self.matched.total() / (self.detections + self.expected.total())

    def cells(self) -> list[str]:
        precision = self.matched.total() / max(1, self.detections)
        recall = self.matched.total() / self.expected.total()
        by_kind = [
            f"{self.matched[kind]}/{self.expected[kind]}" if self.expected[kind] else "-"
            for kind in KINDS
        ]
        return [f"{precision:.3f}", f"{recall:.3f}", f"{self.f1:.3f}", *by_kind]


def run_finder(path: Path) -> tuple[list[float], float]:
    """Returns the boundaries as frame numbers, and the finder's CPU seconds a frame."""
    frames = [(picture.time, thumbnail(*picture.planes)) for picture in Video(path)]
    finder = ShotFinder()
    began = process_time()
    transitions = [found for frame in frames for found in finder.push(*frame)] + finder.finish()
    cost = (process_time() - began) / len(frames)
    times = [time for time, _ in frames]
    return np.interp([t.midpoint for t in transitions], times, range(len(times))).tolist(), cost


def run_pyscenedetect(path: Path) -> list[float]:
    return [start.frame_num for start, _ in detect(str(path), AdaptiveDetector())[1:]]


def real_videos() -> Iterator[Edited]:
    for name, key in json.loads(data("shots/ground_truth.json").read_text()).items():
        cuts = [Boundary(frame, frame, "cut") for frame in key["cuts"]]
        blends = [Boundary(first, last, "gradual") for first, last in key["gradual"]]
        yield data("shots") / name, cuts + blends


def generated_videos() -> Iterator[Edited]:
    clips = sorted(data("actions").glob("*.mp4"))[1::2]
    sources = [source for clip in clips if (source := load_source(clip))]
    with TemporaryDirectory() as folder:
        for seed in SEEDS:
            path = Path(folder) / f"{seed}.mp4"
            yield path, write_edit(path, sources, seed)


def main() -> None:
    cv2.setNumThreads(1)
    report.header("Videos", "Detector", "Precision", "Recall", "F1", *KINDS, "ms a frame")
    targets = {}
    for name, videos in (("real", real_videos()), ("generated", generated_videos())):
        ours, theirs, costs = Score(), Score(), []
        for path, boundaries in videos:
            detections, cost = run_finder(path)
            costs.append(cost)
            ours.add(detections, boundaries)
            theirs.add(run_pyscenedetect(path), boundaries)
        report.row(name, "Matinee", *ours.cells(), f"{1000 * np.mean(costs):.2f}")
        report.row(name, "PySceneDetect adaptive", *theirs.cells(), "-")
        targets[f"F1 of {TARGET_F1} on {name} videos"] = ours.f1 >= TARGET_F1
    report.conclude(targets)


if __name__ == "__main__":
    main()
