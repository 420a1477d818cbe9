"""Adding a great many links while the stack works on them, and what the backlog then costs.

    python -m benchmarks.backlog [--links 100000]

The links lead to a server on loopback that has none of them.
"""

import argparse
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import redis

from benchmarks import report, workload
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from matinee.service.demo import serve_folder


def seconds(matinee: Installation, *arguments: object) -> float:
    began = time.perf_counter()
    matinee.run(*arguments, status=None if arguments[0] == "add" else 0)
    return time.perf_counter() - began


def redis_megabytes(matinee: Installation) -> float:
    client = redis.Redis.from_url(matinee.addresses()["MATINEE_REDIS_URL"])
    return float(client.info()["used_memory"] / 1e6)


def status_seconds(matinee: Installation) -> float:
    return statistics.median(seconds(matinee, "status") for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=100_000)
    count = parser.parse_args().links
    with (
        TemporaryDirectory() as temporary,
        serve_folder(folder := Path(temporary)) as site,
        running(detector=random_yolo(), allow_hosts=site) as matinee,
    ):
        rows = (f"f{n},Film {n},1999,Drama,http://{site}/gone/{n}.mp4\n" for n in range(count))
        (folder / "list.csv").write_text("id,title,year,genres,url\n" + "".join(rows))
        [urgent] = workload.make(folder, site, 1, seed=0)
        figures = {
            "Redis before, MB": redis_megabytes(matinee),
            "status before, s": status_seconds(matinee),
            "add, s": seconds(matinee, "add", folder / "list.csv"),
            "Redis after, MB": redis_megabytes(matinee),
            "status after, s": status_seconds(matinee),
            "add --wait of one more link, s": seconds(matinee, "add", urgent, "--wait"),
            "metrics, s": seconds(matinee, "metrics"),
            "list, s": seconds(matinee, "list"),
            "add again, s": seconds(matinee, "add", folder / "list.csv"),
        }
        counts = matinee.json("status")["trailers"]
    report.header("What", "Figure")
    for name, figure in figures.items():
        report.row(name, f"{figure:.2f}")
    report.conclude(
        {
            "every link added": (sum(counts.values()), counts["done"]) == (count + 1, 1),
            "adding in 30 s": figures["add, s"] < 30,
            "flat Redis memory": figures["Redis after, MB"] < figures["Redis before, MB"] + 2,
            "status in 1 s": figures["status after, s"] < 1,
        }
    )


if __name__ == "__main__":
    main()
