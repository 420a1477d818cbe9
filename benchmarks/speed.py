"""Times `matinee add --wait` against two stock assemblies and the floor, in one run.

    python -m benchmarks.speed [trailers] [stills] [link] [each of `unusual.CUTS`, such as 4k]

Every side has its models loaded beforehand, and uses YOLO11n. Matinee's time is that of the whole
command, in a fresh installation. The other sides do one file at a time, so a batch is their sum.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from benchmarks import costs, report, unusual
from benchmarks.floor import Floor
from benchmarks.inputs import data, random_yolo
from benchmarks.installation import Installation, running
from benchmarks.stock import FastAssembly, StockAssembly, has_bfloat16
from matinee.service.demo import footage_folder, serve_folder

TIMES_STOCK, TIMES_FAST, OVER_FLOOR = 6, 2, 1.25
STILLS_A_SECOND, SECONDS_TO_START = 10, 15
HEADLINES = ("bourne_trailer_1080p", "batch")
WARM_UP = footage_folder() / "carphone_pristine.mp4"
_STILLS = 160

Targets = dict[str, bool]


@dataclass
class Work:
    seconds: dict[str, float] = field(default_factory=dict)  # by step
    inferred: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> float:
        return sum(self.seconds.values())

    def add(self, side: StockAssembly | Floor) -> None:
        self.inferred += side.inferred
        for step, seconds in side.seconds.items():
            self.seconds[step] = self.seconds.get(step, 0) + seconds

    def counts(self) -> str:
        return "; ".join(str(self.inferred[name]) for name in ("pictures", "clips", "frames"))


def time_adding(matinee: Installation, files: Sequence[Path | str]) -> float:
    matinee.empty()
    with costs.reported(matinee):
        began = perf_counter()
        matinee.run("add", *files, "--wait")
        return perf_counter() - began


def judge(name: str, ours: float, stock: Work, fast: Work, floor: Work) -> Targets:
    ratios = stock.total / ours, fast.total / ours, ours / floor.total
    seconds = (f"{each:.1f}" for each in (stock.total, fast.total, floor.total, ours))
    report.row(name, *seconds, *(f"{each:.2f}" for each in ratios), stock.counts(), floor.counts())
    for side, work in {"stock": stock, "fast": fast, "floor": floor}.items():
        steps = ", ".join(f"{step} {seconds:.1f}" for step, seconds in work.seconds.items())
        print(f"  {side}: {steps}", file=sys.stderr)
    if name not in HEADLINES:
        return {}
    return {
        f"{TIMES_STOCK} times the stock assembly on {name}": ratios[0] >= TIMES_STOCK,
        f"{TIMES_FAST} times the fast one on {name}": ratios[1] >= TIMES_FAST,
        f"at most {OVER_FLOOR} times the floor on {name}": ratios[2] <= OVER_FLOOR,
    }


def compare(matinee: Installation, sets: dict[str, list[Path]]) -> Iterator[Targets]:
    weights = random_yolo()
    fast = FastAssembly(weights, matinee.home)
    sides: list[StockAssembly | Floor] = [StockAssembly(weights), fast, Floor(weights)]
    for side in sides:
        side.analyse(WARM_UP)
    print(f"This CPU has {'' if has_bfloat16() else 'no '}bfloat16. Inferred are the detector's")
    print("pictures, X-CLIP's clips, and the frames of those that are encoded.\n")
    seconds = "Stock, s", "Fast, s", "Floor, s", "Matinee, s"
    ratios = "Times stock", "Times fast", "Over floor"
    report.header("Input", *seconds, *ratios, "Inferred, stock", "Inferred, Matinee")
    for name, files in sets.items():
        batch = [Work() for _ in sides]
        for file in files:
            single = [Work() for _ in sides]
            for side, alone, together in zip(sides, single, batch, strict=True):
                side.analyse(file)
                alone.add(side)
                together.add(side)
            yield judge(file.stem, time_adding(matinee, [file]), *single)
        if name == "trailers":
            yield judge("batch", time_adding(matinee, files), *batch)
            yield finds_its_twin(matinee)


def finds_its_twin(matinee: Installation) -> Targets:
    [sintel] = (each["id"] for each in matinee.json("list") if each["title"] == "sintel_trailer_a")
    nearest = matinee.json("similar", sintel)[0]["title"]
    return {"one encode of Sintel's trailer finds the other first": nearest == "sintel_trailer_b"}


def stills(matinee: Installation) -> Targets:
    rate = _STILLS / time_adding(matinee, sorted(data("films").rglob("*.jpg"))[:_STILLS])
    print(f"Stills: {rate:.1f} a second\n")
    return {f"{STILLS_A_SECOND} stills a second": rate >= STILLS_A_SECOND}


def link(matinee: Installation) -> None:
    """What the 1080p trailer costs each program, its download included."""
    with serve_folder(data("trailers")) as address:
        seconds = time_adding(matinee.allowing(address), [f"http://{address}/{HEADLINES[0]}.mp4"])
    print(f"From a link: {seconds:.1f} s\n")


def restart(matinee: Installation) -> Targets:
    matinee.run("down")
    began = perf_counter()
    matinee.run("up", "--detach")
    print(f"From `up` to ready: {(seconds := perf_counter() - began):.1f} s")
    return {f"ready in {SECONDS_TO_START} s": seconds < SECONDS_TO_START}


def main() -> None:
    parts = sys.argv[1:] or ["trailers", "stills", "link", *unusual.CUTS]
    sets = {}
    if "trailers" in parts:
        sets["trailers"] = sorted(data("trailers").iterdir())
    sets |= {name: [unusual.video(name)] for name in unusual.CUTS if name in parts}
    with running(detector=random_yolo()) as matinee:
        targets = restart(matinee)
        matinee.run("add", WARM_UP, "--wait")
        if "stills" in parts:
            targets |= stills(matinee)
        if "link" in parts:
            link(matinee)
        for met in compare(matinee, sets) if sets else ():
            targets |= met
    report.conclude(targets)


if __name__ == "__main__":
    main()
