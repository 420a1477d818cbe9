"""What Matinee learns from `films/`, measured through its commands.

    python -m benchmarks.learning [HOME]

With a HOME, the analysed stills are kept there, for another run or for `benchmarks.ablation`.
It also draws `docs/calibration.png` anew.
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
from benchmarks.attendance import Answers, AttendanceTest
from benchmarks.films import Estimate, FilmsTest
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from matinee.cli import app
from schemas.rankings import Ranking
from schemas.settings import settings

STILLS_A_SECOND = 5
MOST_SECONDS = 180
FREQUENCY, PICTURES, TOLD = "Viewer frequency", "Pictures alone", "With year and synopsis"
AUC_PER_VIEWER = {PICTURES: 0.60, TOLD: 0.76}
PLOT = Path(__file__).parents[1] / "docs" / "calibration.png"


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


def forecasts(test: FilmsTest) -> Answers:
    places, everything = {film: place for place, film in enumerate(test.candidates)}, 10**6

    def chances(film: str) -> list[float]:
        found = command("audience", f"ext:{film}", "-k", everything)
        scores = {each["viewer"]: each["score"] for each in found}
        return [scores[viewer] for viewer in test.viewers]

    def comps(film: str, by: Ranking) -> list[int]:
        found = command("comps", f"ext:{film}", "-k", everything, "--by", by)
        return [places[each["external_id"]] for each in found if each["external_id"] in places]

    rankings = (np.array([comps(film, by) for film in test.queries]) for by in Ranking)
    return Answers(np.array([chances(film) for film in test.queries]), *rankings)


def score_forecasts(films: FilmsTest, found: dict[str, Answers]) -> dict[str, bool]:
    test = AttendanceTest(films)
    plain = test.by_frequency()
    report.header(
        "Model", "AUC per viewer", "AUC per film", "Its gain", "Log loss", "By count", "By lift"
    )
    met: dict[str, bool] = {}
    popular = test.comps_found(plain)
    for name, answers in ({FREQUENCY: plain, "Release year": test.by_year()} | found).items():
        per_viewer, per_film = test.auc_per_viewer(answers), test.aucs_per_film(answers)
        gain = Estimate.mean(per_film - test.aucs_per_film(plain))
        loss, comps = test.log_losses(answers).mean(), test.comps_found(answers)
        report.row(name, per_viewer, f"{per_film.mean():.3f}", gain, f"{loss:.4f}", *comps)
        if name in AUC_PER_VIEWER:
            met |= {
                f"{name}: AUC per viewer": per_viewer.value >= AUC_PER_VIEWER[name],
                f"{name}: AUC per film": gain.least > 0,
                f"{name}: log loss": loss < test.log_losses(plain).mean(),
                f"{name}: comps": all(
                    a.value > b.value for a, b in zip(comps, popular, strict=True)
                ),
            }
    test.plot({FREQUENCY: plain} | {name: found[name] for name in AUC_PER_VIEWER}, PLOT)
    return met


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
        found = {"Raw vectors": forecasts(test)}
        seconds = train(matinee)
        precision, recall, coverage = score(PICTURES, test, seconds)
        found[PICTURES] = forecasts(test)
        matinee.run("add", test.write_list(matinee.home / "films.csv", ["year", "synopsis"]))
        seconds = max(seconds, told := train(matinee))
        _, told_recall, _ = score(TOLD, test, told)
        found[TOLD] = forecasts(test)
    report.conclude(
        met
        | score_forecasts(test, found)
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
