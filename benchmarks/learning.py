"""What Matinee learns from `films/`, measured through its commands.

    python -m benchmarks.learning [HOME]

With a HOME, the analysed stills are kept there, for another run or for `benchmarks.ablation`.
"""

import json
import os
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from typer.testing import CliRunner

from benchmarks import report
from benchmarks.films import FilmsTest
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from matinee.cli import app
from schemas.settings import settings

STILLS_A_SECOND = 5
MOST_SECONDS = 180


def command(*arguments: object) -> Any:
    """In this process, which saves a second of imports on each of hundreds of questions."""
    finished = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(finished.stdout)


def score(name: str, test: FilmsTest, seconds: float = 0) -> tuple[float, float, float]:
    """The served model's average precision, recall and coverage."""
    listed = {each["external_id"]: each["predicted_genres"] for each in command("list")}
    precision = test.average_precision(
        [{each["label"]: each["score"] for each in listed[film]} for film in test.films]
    )
    places = {film: place for place, film in enumerate(test.candidates)}
    answers = (command("similar", f"ext:{film}", "-k", len(listed)) for film in test.queries)
    found = ([each["external_id"] for each in answer] for answer in answers)
    recall, coverage = test.recall(
        np.array([[places[f] for f in fs if f in places] for fs in found])
    )
    report.row(name, precision, recall, f"{coverage:.2f}", f"{seconds:.0f}" if seconds else "")
    return precision.value, recall.value, coverage


def train(matinee: Installation) -> float:
    began = perf_counter()
    print(matinee.json("train", "--wait", "--compare")["reason"], file=sys.stderr)
    return perf_counter() - began


def main() -> None:
    test, met = FilmsTest(), {}
    with running(Path(sys.argv[1]) if sys.argv[1:] else None, detector=random_yolo()) as matinee:
        os.environ.update(matinee.environment)
        settings.cache_clear()
        known = command("list")
        if any(each["year"] for each in known):
            sys.exit("That home has the films' years already, so it cannot show pictures alone.")
        began = perf_counter()
        added = matinee.json("add", test.write_list(matinee.home / "films.csv"), "--wait")
        if not known:
            rate = len(added) / (perf_counter() - began)
            print(f"Stills went in at {rate:.2f} a second", file=sys.stderr)
            met["the stills' rate"] = rate >= STILLS_A_SECOND
        matinee.run("viewings", "import", "-", stdin=test.viewings())

        report.header("Model", "Genres, macro AP", "Recall@100", "Coverage", "Training, s")
        score("Untrained", test)
        seconds = train(matinee)
        precision, recall, coverage = score("Pictures alone", test, seconds)
        matinee.run("add", test.write_list(matinee.home / "films.csv", ["year", "synopsis"]))
        seconds = max(seconds, told := train(matinee))
        _, told_recall, _ = score("With year and synopsis", test, told)
    report.conclude(
        met
        | {
            "genres from pictures": precision >= 0.35,
            "recall from pictures": recall >= 0.22,
            "coverage from pictures": coverage >= 0.70,
            "recall with year and synopsis": told_recall >= 0.47,
            "the training's time": seconds < MOST_SECONDS,
        }
    )


if __name__ == "__main__":
    main()
