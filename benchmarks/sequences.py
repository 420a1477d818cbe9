"""The four genre classifiers, on made-up sequences and on sequences cut from `actions/`.

    python -m benchmarks.sequences

Each is scored on sequences that it was neither trained nor stopped on. Those cut from one clip
share a split.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks import report
from benchmarks.inputs import data
from schemas.findings import Kind
from schemas.learning import Split
from schemas.settings import settings
from workers.analysis.actions import middle_square
from workers.arrays import Array, unit
from workers.learning import contests, labelling
from workers.learning.catalogue import Catalogue, Entry
from workers.learning.features import SHOTS, VECTOR, Features, Portrait
from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import sharing_cores
from workers.models import runner, xclip
from workers.video.packs import Sample
from workers.video.picture import WHOLE
from workers.video.reader import Video

CLASSIFIERS = ("middle frame", "average", "GRU on scores", "GRU on features")

_FRAMES_A_CLIP, _FRAMES_A_CUT = 6, 3
_SPLICES_A_CLIP = 20


@dataclass(frozen=True)
class Example:
    frames: Array
    labels: Sequence[str]
    split: Split


@dataclass(frozen=True)
class Clip:
    frames: Array
    action: str
    split: Split


@sharing_cores()
def compare(examples: Sequence[Example], judged: str = "") -> dict[str, dict[str, float]]:
    """Each classifier's measures, on the labels that start with `judged`."""
    portraits = [
        Portrait(
            {VECTOR: unit(each.frames.mean(axis=0))}, {SHOTS: np.pad(each.frames, [(0, 0), (0, 1)])}
        )
        for each in examples
    ]
    entries = [Entry(n, Kind.VIDEO, each.split, each.labels) for n, each in enumerate(examples)]
    lesson = Lesson(Catalogue(Features.of(portraits), entries))
    rows, labels = lesson.catalogue.rows(Split.GATE), lesson.catalogue.genres
    columns = [name.startswith(judged) for name in labels.names]
    truth = labels.truth[:, columns]

    def measure(classifier: Chain) -> dict[str, float]:
        checked, tested = (classifier(lesson.seen, r)[:, columns] for r in (lesson.checked, rows))
        thresholds = labelling.best_thresholds(truth[lesson.checked], checked)
        return labelling.measures(truth[rows], tested, thresholds)

    return {name: measure(contests.CLASSIFIERS[name](lesson)) for name in CLASSIFIERS}


def made_up(count: int, size: int = 512) -> Iterator[Example]:
    """Two of four scenes, in one order or the other, at random places among other shots."""
    random = np.random.default_rng(0)
    names, scenes = ["calm", "chase", "kiss", "storm"], random.standard_normal((4, size))
    for split in np.resize([*[Split.TRAINING] * 3, Split.VALIDATION, Split.GATE], count):
        frames, pair = random.standard_normal((7, size)), random.permutation(4)[:2]
        frames[np.sort(random.permutation(7)[:2])] += 2 * scenes[pair]
        order = "order: as listed" if pair[0] < pair[1] else "order: reversed"
        yield Example(unit(frames), [order, *(names[scene] for scene in pair)], Split(split))


def clips() -> Iterator[Clip]:
    """Of each action's clips, the first is for the test and the second for validation."""
    model, seen = xclip.XClip(runner.load(xclip.RECIPE, settings().cache)), Counter[str]()
    with data("actions/labels.csv").open() as labels:
        listed = list(csv.DictReader(labels))
    for row in listed:
        pictures = list(Video(data("actions") / row["file"]))
        places = np.linspace(0, len(pictures) - 1, _FRAMES_A_CLIP).astype(int)
        size, region = (xclip.SIDE, xclip.SIDE), middle_square(pictures[0], WHOLE)
        stills = (
            Sample(0, 0, [0] * xclip.CLIP_FRAMES, region, pictures[place].rgb(size, region)[None])
            for place in places
        )
        frames = np.array([reading.vector for _, reading in model.read(stills)])
        split = [Split.GATE, Split.VALIDATION, Split.TRAINING][min(seen[row["label"]], 2)]
        seen[row["label"]] += 1
        yield Clip(frames, row["label"], split)


def cuts(clip: Clip) -> list[Array]:
    starts = range(_FRAMES_A_CLIP - _FRAMES_A_CUT + 1)
    return [clip.frames[start : start + _FRAMES_A_CUT] for start in starts]


def spliced(every: Sequence[Clip]) -> Iterator[Example]:
    """A cut of one clip, and then of another. Only order says which action opens the sequence."""
    random = np.random.default_rng(0)
    for first in every:
        others = [
            each for each in every if each.split == first.split and each.action != first.action
        ]
        for place in random.integers(len(others), size=_SPLICES_A_CLIP):
            frames = np.vstack([random.choice(cuts(each)) for each in (first, others[place])])
            yield Example(frames, [first.action], first.split)


def main() -> None:
    every = list(clips())
    single = [Example(cut, [clip.action], clip.split) for clip in every for cut in cuts(clip)]
    order = compare(list(made_up(3000)), "order")
    results = {
        "Made up: the order of two scenes": order,
        "Kinetics: the action of one clip": compare(single),
        "Kinetics: the first of two actions": compare(list(spliced(every))),
    }
    report.header("Sequences", "Classifier", "Accuracy", "Precision", "Recall", "AP")
    for task, measured in results.items():
        for name, measures in measured.items():
            report.row(task, name, *(f"{value:.3f}" for value in measures.values()))
    precision = {name: measures["average_precision"] for name, measures in order.items()}
    report.conclude(
        {
            f"order by the {name}": precision[name] > precision["average"] + 0.2
            for name in CLASSIFIERS[2:]
        }
    )


if __name__ == "__main__":
    main()
