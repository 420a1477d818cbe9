"""What each step and each feature adds on the test films of `films/`, from pictures alone.

    python -m benchmarks.ablation [HOME]

It takes only the films with five ratings or more, so that DETR can find their objects in
reasonable time. With a HOME, they are kept there for another run.
"""

import os
import sys
from collections.abc import Callable, Collection, Sequence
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
from workers.learning import contests
from workers.learning.catalogue import Catalogue
from workers.learning.features import Features
from workers.learning.joined import analyser_of
from workers.learning.learnt import Learnt, Recommender, Similarity
from workers.learning.lesson import Lesson
from workers.learning.recipes import relearning
from workers.learning.recipes.descent import sharing_cores
from workers.models.detector_choice import DETR

ANALYSERS = ("colour", "motion", "objects", "actions")


def without(features: Features, analyser: str) -> Features:
    kept = {name: each * (analyser_of(name) != analyser) for name, each in features.blocks.items()}
    if analyser == "actions":
        shots = [np.zeros_like(each) for each in features.shots]
        features = replace(features, prompts=0 * features.prompts, shots=shots)
    return replace(features, blocks=kept, shapes=features.shapes * (analyser != "colour"))


class Table:
    def __init__(self, test: FilmsTest, rows_by_name: dict[str, int]) -> None:
        self._test, self._rows = test, rows_by_name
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


def fused(
    catalogue: Catalogue, winners: Sequence[Collection[str]]
) -> tuple[Learnt, list[Collection[str]]]:
    """Of these recommenders and classifiers, whatever the gate would say; and those that won."""
    lesson = Lesson(catalogue)
    final = lesson.final()
    similarity = contests.of_similarity(lesson, final, winners[0], lambda _: None)
    genres = contests.of_genres(lesson, final, winners[1], lambda _: None)
    learnt = Learnt(similarity=similarity.part, genres=genres.part)
    return learnt, [similarity.weights, genres.weights]


def read(test: FilmsTest) -> tuple[Catalogue, dict[str, int]]:
    with running(Path(sys.argv[1]) if sys.argv[1:] else None, detector=DETR) as matinee:
        matinee.run("add", test.write_list(matinee.home / "films.csv"), "--wait")
        matinee.run("viewings", "import", "-", stdin=test.viewings())
        os.environ.update(matinee.environment)
        with transaction() as db:
            model = pointer.hold(db).wanted
            names = [each.name for each in labels.of_edition(db, model.edition_id)]
        return snapshot.take(model, lambda _: None), {name: row for row, name in enumerate(names)}


@sharing_cores()
def main() -> None:
    test = FilmsTest(only_rated=True)
    catalogue, rows = read(test)
    features, table, lesson = catalogue.features, Table(test, rows), Lesson(catalogue)
    table.add("Raw", Learnt(), features)
    recipes = contests.recommenders(lesson.inputs.views)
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

    whole, winners = fused(catalogue, [recipes, contests.CLASSIFIERS])
    table.add("Fused", whole, features)
    reduced = {f"Fused, without {name}": without(features, name) for name in ANALYSERS}
    reduced["Fused, without the picture's shape"] = replace(features, shapes=0 * features.shapes)
    for name, fewer in reduced.items():
        lacking = copy(catalogue)
        lacking.features = fewer
        table.add(name, fused(lacking, winners)[0], fewer)


if __name__ == "__main__":
    main()
