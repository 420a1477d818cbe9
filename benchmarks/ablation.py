"""What each step and each feature adds on the test films of `films/`, from pictures alone.

    python -m benchmarks.ablation HOME

HOME is one that `benchmarks.learning` has filled. In brackets are 95% bootstrap intervals.
"""

import os
import sys
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.films import FilmsTest
from benchmarks.installation import running
from storage import labels, pointer
from storage.database import transaction
from tasks import snapshot
from workers.arrays import Array
from workers.learning import contests, cycle
from workers.learning.catalogue import Catalogue
from workers.learning.features import Features
from workers.learning.joined import analyser_of
from workers.learning.learnt import Learnt, Recommender, Similarity
from workers.learning.lesson import Lesson
from workers.learning.recipes import relearning
from workers.learning.recipes.descent import sharing_cores

ANALYSERS = ("colour", "motion", "objects", "actions")


def without(features: Features, analyser: str) -> Features:
    kept = {name: each * (analyser_of(name) != analyser) for name, each in features.blocks.items()}
    if analyser == "actions":
        shots = [np.zeros_like(each) for each in features.shots]
        features = replace(features, prompts=0 * features.prompts, shots=shots)
    return replace(features, blocks=kept, shapes=features.shapes * (analyser != "colour"))


class Table:
    def __init__(self, rows_by_name: dict[str, int]) -> None:
        self._test, self._rows = FilmsTest(among=rows_by_name), rows_by_name
        report.header("Model", "Recall@100", "Coverage", "Genres, macro AP")

    def add(self, name: str, learnt: Learnt, features: Features) -> None:
        test = self._test
        queries = learnt.vectors(features.take(self._of(test.queries)))[0]
        items = learnt.vectors(features.take(self._of(test.candidates)))[1]
        recall, coverage = test.recall(np.argsort(-queries @ items.T, axis=1))
        precision = learnt.genres and test.average_precision(
            [
                dict(zip(learnt.genres.thresholds, scores, strict=True))
                for scores in learnt.genres.score(features.take(self._of(test.films)))
            ]
        )
        report.row(name, recall, f"{coverage:.2f}", precision or "")

    def _of(self, films: list[str]) -> Array:
        return np.array([self._rows[film] for film in films])


def read(home: Path) -> tuple[Catalogue, dict[str, int]]:
    with running(home) as matinee:
        os.environ.update(matinee.environment)
        with transaction() as db:
            model = pointer.hold(db).wanted
            names = [each.name for each in labels.of_edition(db, model.edition_id)]
        return snapshot.take(model, lambda _: None), {name: row for row, name in enumerate(names)}


@sharing_cores()
def main() -> None:
    catalogue, rows = read(Path(sys.argv[1]))
    told = catalogue.features
    features = catalogue.features = replace(told, years=0 * told.years, synopses=[""] * len(told))
    table, lesson = Table(rows), Lesson(catalogue)
    table.add("Raw", Learnt(), features)
    recipes = contests.recommenders([])
    steps: dict[str, Callable[[Lesson], Recommender]] = {
        "Re-learned: triplet loss": partial(
            relearning.relearn, name="plain", loss=relearning.triplet, augment=False
        ),
        "Augmented: triplet loss": recipes["triplet"],
        "Augmented: hardest-negative triplet loss": recipes["hardest triplet"],
        "Augmented: contrastive loss": recipes["contrastive"],
        "Ridge regression": recipes["ridge"],
    }
    final = lesson.final()
    for name, recipe in steps.items():
        recipe(lesson)
        alone = Similarity(inputs=final.inputs, members=[(recipe(final), 1)], score_map=(1, 0))
        table.add(name, Learnt(similarity=alone), features)

    whole = cycle.train(catalogue, Learnt())
    table.add("Fused", whole.learnt, features)
    reduced = {f"Fused, without {name}": without(features, name) for name in ANALYSERS}
    reduced["Fused, without the picture's shape"] = replace(features, shapes=0 * features.shapes)
    for name, fewer in reduced.items():
        lacking = copy(catalogue)
        lacking.features = fewer
        table.add(name, cycle.train(lacking, Learnt(), earlier=whole.report).learnt, fewer)


if __name__ == "__main__":
    main()
