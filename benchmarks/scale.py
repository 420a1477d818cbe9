"""How a whole first training grows with the catalogue, on made-up trailers of 32 shots.

    python -m benchmarks.scale

Each has genres and 20 viewings. The time runs from `matinee train` to the swap.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from time import perf_counter
from typing import Any

import psutil

from benchmarks import generated, report
from benchmarks.generated import Film
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from benchmarks.stocking import stock
from workers.analysis.actions import LONGEST_SEQUENCE
from workers.arrays import Array
from workers.batching import batched

SMALL, LARGE = 5023, 50_000
MOST_SECONDS, MOST_GROWTH, MOST_GIGABYTES = 180, 12, 6

_BATCH = 500


def fill(matinee: Installation, made: Iterable[Film]) -> list[Array]:
    """Returns each film's fans."""
    fans: list[Array] = []
    for batch in batched(made, _BATCH):
        with matinee.transaction() as db:
            stock(db, batch, len(fans))
        fans += [film.fans for film in batch]
    return fans


def train(matinee: Installation) -> tuple[float, float, Any]:
    """Seconds, the most gigabytes that the training's process held, and the outcome."""
    pids = {each["name"]: each["pid"] for each in matinee.json("status")["processes"]}
    worker, sizes, over = psutil.Process(pids["worker-train"]), [0], threading.Event()

    def watch() -> None:
        while not over.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                sizes.extend(child.memory_info().rss for child in worker.children())

    threading.Thread(target=watch).start()
    began = perf_counter()
    try:
        trained = matinee.json("train", "--wait")
    finally:
        over.set()
    return perf_counter() - began, max(sizes) / 1e9, trained


def measure(count: int) -> tuple[float, float]:
    with running(detector=random_yolo()) as matinee:
        fans = fill(matinee, generated.films(count, LONGEST_SEQUENCE))
        lines = (f"{fan},{film}\n" for film, each in enumerate(fans) for fan in each)
        matinee.run("viewings", "import", "-", stdin="viewer,film id\n" + "".join(lines))
        seconds, gigabytes, trained = train(matinee)
    report.row(count, f"{seconds:.0f}", f"{gigabytes:.2f}", trained["promoted"])
    return seconds, gigabytes


def main() -> None:
    report.header("Films", "Seconds", "Peak, GB", "Promoted")
    (small, _), (large, gigabytes) = measure(SMALL), measure(LARGE)
    report.conclude(
        {
            f"{MOST_SECONDS} s for {SMALL} films": small < MOST_SECONDS,
            f"{MOST_GROWTH} times as long for {LARGE}": large < MOST_GROWTH * small,
            f"{MOST_GIGABYTES} GB": gigabytes < MOST_GIGABYTES,
        }
    )


if __name__ == "__main__":
    main()
