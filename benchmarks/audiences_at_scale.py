"""Ten million made-up viewings by 500,000 viewers of 5,000 films of 32 shots.

python -m benchmarks.audiences_at_scale [HOME]
"""

import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks import cinemas, generated, report, scale, timing
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from benchmarks.timing import timed
from workers.analysis.actions import LONGEST_SEQUENCE

FILMS, VIEWERS, VIEWINGS = 5000, 500_000, 10_000_000
IMPORT_SECONDS, TRAINING_SECONDS, GIGABYTES = 180, 900, 6
AUDIENCE_MS, RECOMMEND_MS = 1000, 50

_ASKED = 24  # viewings a member, which comes to a few more than are needed


def write_viewings(made: list[generated.Film], file: Path) -> None:
    members, films, days = cinemas.Cinema.of(VIEWERS).visits(made, _ASKED)
    kept = np.random.default_rng(0).permutation(len(films))[:VIEWINGS]
    assert len(kept) == VIEWINGS
    columns = {"viewer": members[kept], "film id": films[kept], "time": days[kept] * 86400 // 1}
    pyarrow.csv.write_csv(pa.table({n: c.astype(int) for n, c in columns.items()}), file)


def ask_about(matinee: Installation) -> dict[str, bool]:
    random, web = Random(0), matinee.web()

    def film() -> str:
        return f"ext:{random.randrange(FILMS)}"

    def get(path: Callable[[], str]) -> Callable[[], object]:
        return lambda: web.get(path()).raise_for_status()

    timing.header()
    audience = timed("audience", get(lambda: f"/api/trailers/{film()}/audience"), 40)
    timed("comps", get(lambda: f"/api/trailers/{film()}/comps"), 40)
    timed("The Audience tab", get(lambda: f"/trailers/{film()}/audience"), 40)
    viewer = get(lambda: f"/api/viewers/{random.randrange(VIEWERS)}/recommendations")
    recommend = timed("recommend", viewer, 200)
    timed("`matinee audience`", lambda: matinee.run("audience", film()), 5)
    timed("`matinee recommend`", lambda: matinee.run("recommend", random.randrange(VIEWERS)), 5)
    return {"audience": audience < AUDIENCE_MS, "recommend": recommend < RECOMMEND_MS}


def main() -> None:
    made = list(generated.films(FILMS, LONGEST_SEQUENCE))
    with running(Path(sys.argv[1]) if sys.argv[1:] else None, detector=random_yolo()) as matinee:
        scale.fill(matinee, made)
        write_viewings(made, file := matinee.home / "viewings.csv")
        began = perf_counter()
        imported = matinee.json("viewings", "import", file)
        importing = perf_counter() - began
        print(f"{imported['viewings']:,} by {imported['viewers']:,} viewers in {importing:.0f} s")
        seconds, gigabytes, trained = scale.train(matinee)
        print(f"Trained in {seconds:.0f} s and {gigabytes:.1f} GB. {trained['reason']}")
        print(trained["metrics"]["audience"]["gate"])
        met = ask_about(matinee)
    report.conclude(
        met
        | {
            "the import": importing < IMPORT_SECONDS,
            "the training": seconds < TRAINING_SECONDS and gigabytes < GIGABYTES,
        }
    )


if __name__ == "__main__":
    main()
