"""Times `matinee add --wait` against the stock assembly, on the same cores in one run.

    python -m benchmarks.speed

Both sides have their models loaded beforehand, and both use YOLO11n. Matinee's time is that of the
whole command, in a fresh installation.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks import report
from benchmarks.inputs import data, random_yolo
from benchmarks.installation import running
from benchmarks.stock import StockAssembly
from matinee.service.demo import footage_folder

TARGET = 4
SINGLE = "bourne_trailer_1080p.mp4"
WARM_UP = footage_folder() / "carphone_pristine.mp4"


def time_matinee(files: Sequence[Path]) -> tuple[float, list[Any], str | None]:
    """The seconds, what was found, and the trailer most like the first encode of Sintel's."""
    with running(detector=random_yolo()) as matinee:
        [warm_up] = matinee.json("add", WARM_UP, "--wait")
        matinee.run("remove", warm_up["id"])
        began = perf_counter()
        added = matinee.json("add", *files, "--wait")
        seconds = perf_counter() - began
        sintel = [each["id"] for each in added if each["title"] == "sintel_trailer_a"]
        nearest = matinee.json("similar", *sintel)[0]["title"] if sintel else None
        return seconds, matinee.json("export"), nearest


def time_stock(stock: StockAssembly, files: Sequence[Path]) -> float:
    stock.seconds.clear()
    stock.counts.clear()
    for file in files:
        stock.analyse(file)
    return sum(stock.seconds.values())


def steps(seconds: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.1f}" for name, value in seconds.items())


def main() -> None:
    trailers = data("trailers")
    stock = StockAssembly(random_yolo())
    stock.analyse(WARM_UP)
    targets = {}
    report.header("Input", "Side", "Seconds", "Shots", "By step (Matinee's overlap)", "Ratio")
    for name, files in {SINGLE: [trailers / SINGLE], "batch": sorted(trailers.iterdir())}.items():
        theirs = time_stock(stock, files)
        report.row(name, "stock", f"{theirs:.1f}", stock.counts["clips"], steps(stock.seconds), "")
        ours, found, nearest = time_matinee(files)
        stages: Any = Counter()
        for trailer in found:
            stages.update({each["name"]: each["seconds"] or 0 for each in trailer["stages"][1:]})
        shots = sum(len(trailer["shots"]) for trailer in found)
        report.row(name, "Matinee", f"{ours:.1f}", shots, steps(stages), f"{theirs / ours:.2f}")
        targets[f"{TARGET} times the stock assembly on {name}"] = theirs / ours >= TARGET
    print(f"\nMost like sintel_trailer_a: {nearest}")
    report.conclude(targets | {"sintel_trailer_b first": nearest == "sintel_trailer_b"})


if __name__ == "__main__":
    main()
