"""Naming people with dlib's models, through the public commands and the API: how well and how fast.

`python -m benchmarks.people [accuracy] [speed]`
"""

import json
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from PIL import Image

from benchmarks import report
from benchmarks.inputs import data, dlib_faces, random_yolo
from benchmarks.installation import Installation, running

_ENROLLED, _STRANGERS = range(1, 31), range(31, 41)
_HEADSHOTS, _PROBES = (1, 2), range(3, 11)
_PHOTO_SIZE, _FACE_SIZE = (1920, 1080), (276, 336)
_TIMED_FACE = 3, 3  # a person, and a frontal photo of theirs that is not enrolled
_WARM_UPS, _RUNS = 3, 9  # each process loads the model for its first photo
_POLL_SECONDS = 0.04

Timings = dict[str, float]


def _face(person: int, photo: int) -> Path:
    return data(f"faces/s{person}/{photo}.pgm")


def _name(person: int) -> str:
    return f"Person {person}"


def enrol(matinee: Installation, work: Path) -> None:
    for person in _ENROLLED:
        (theirs := work / "people" / _name(person)).mkdir(parents=True)
        for photo in _HEADSHOTS:
            shutil.copy(_face(person, photo), theirs)
    enrolled = matinee.json("people", "add", work / "people", status=None)
    print(f"Headshots refused: {sum(len(each['refused']) for each in enrolled)}\n")


def accuracy(matinee: Installation) -> dict[str, bool]:
    known = {str(_face(each, photo)): _name(each) for each in _ENROLLED for photo in _PROBES}
    strangers = [
        str(_face(each, photo)) for each in _STRANGERS for photo in (*_HEADSHOTS, *_PROBES)
    ]
    matinee.run("add", *known, *strangers, "--wait")
    exported = map(json.loads, matinee.run("export").stdout.splitlines())
    shots = {each["source"]: each["shots"][0] for each in exported}
    names = {
        file: [each["name"] for each in shots[file]["people"]] for file in [*known, *strangers]
    }
    right = sum(name in names[file] for file, name in known.items())
    given = sum(map(len, names.values()))
    named_strangers = sum(bool(names[file]) for file in strangers)
    report.header("What", "Count", "Share")
    for what, part, whole in (
        ("Precision", right, given),
        ("Recall", right, len(known)),
        ("Strangers' photos named", named_strangers, len(strangers)),
        (
            "Photos in which no face was found",
            sum(not shots[f]["faces"] for f in names),
            len(names),
        ),
    ):
        report.row(what, f"{part} of {whole}", f"{part / whole:.3f}")
    return {
        "precision 0.99": right >= 0.99 * given,
        "recall 0.95": right >= 0.95 * len(known),
        "1 stranger in 100": named_strangers <= len(strangers) / 100,
    }


def speed(matinee: Installation, work: Path) -> dict[str, bool]:
    photos = _photos(work)

    def measure(title: str, run: Callable[[Path, str], Timings]) -> float:
        runs = [run(*next(photos)) for _ in range(_WARM_UPS + _RUNS)][_WARM_UPS:]
        steps = defaultdict(list)
        for each in runs:
            for step, seconds in each.items():
                steps[step].append(seconds)
        print(f"\nLoad average {os.getloadavg()[0]:.1f}\n")
        report.header(title, "Median, s", "Least", "Most")
        for step, times in steps.items():
            report.row(step, *(f"{each(times):.2f}" for each in (median, min, max)))
        return median(steps["In all"])

    with matinee.web() as api:
        by_api = measure("Through the API", lambda *photo: _by_api(api, *photo))
    measure("As commands", lambda *photo: _by_commands(matinee, *photo))
    return {"a photo in under 1 s": by_api < 1}


def _photos(work: Path) -> Iterator[tuple[Path, str]]:
    """Each is a real scene with one enrolled person's face pasted in, and comes with their name."""
    scene = Image.open(min(data("coco/val2017").iterdir())).convert("RGB").resize(_PHOTO_SIZE)
    for number in count():
        photo = scene.copy()
        photo.paste(Image.open(_face(*_TIMED_FACE)).resize(_FACE_SIZE), (20 * number, 300))
        photo.save(file := work / f"photo{number}.jpg", quality=90)
        yield file, _name(_TIMED_FACE[0])


def _by_api(api: httpx.Client, photo: Path, name: str) -> Timings:
    began = time.monotonic()
    added = api.post("/api/uploads", params={"name": photo.name}, content=photo.read_bytes()).json()
    uploaded, done = time.monotonic(), 0.0
    while time.monotonic() < began + 60:
        trailer = api.get(f"/api/trailers/{added['id']}").json()
        done = done or (time.monotonic() if trailer["state"] == "done" else 0)
        if name in (each["name"] for each in trailer["cast"]):
            break
        time.sleep(_POLL_SECONDS)
    else:
        sys.exit(f"{name} was not named in {photo.name}")
    named = time.monotonic()
    api.get(f"/api/trailers/{added['id']}/shots/0/annotated.jpg").raise_for_status()
    ended = time.monotonic()
    return {
        "Upload": uploaded - began,
        "From there to `done`": done - uploaded,
        **{f"… {each['name']}": each["seconds"] for each in trailer["stages"] if each["seconds"]},
        "From there to names": named - done,
        "Annotated copy": ended - named,
        "In all": ended - began,
    }


def _by_commands(matinee: Installation, photo: Path, name: str) -> Timings:
    began = time.monotonic()
    [added] = matinee.json("add", photo, "--wait")
    named = time.monotonic()
    matinee.run("people", "annotate", added["id"], photo.with_suffix(".named.jpg"))
    ended = time.monotonic()
    if name not in (each["name"] for each in matinee.json("show", added["id"])["cast"]):
        sys.exit(f"{name} was not named in {photo.name}")
    return {
        "`add --wait`": named - began,
        "`people annotate`": ended - named,
        "In all": ended - began,
    }


def main() -> None:
    asked = sys.argv[1:] or ["accuracy", "speed"]
    targets: dict[str, bool] = {}
    with (
        running(detector=random_yolo(), faces=dlib_faces()) as matinee,
        TemporaryDirectory() as work,
    ):
        enrol(matinee, Path(work))
        if "accuracy" in asked:
            targets |= accuracy(matinee)
        if "speed" in asked:
            targets |= speed(matinee, Path(work))
    report.conclude(targets)


if __name__ == "__main__":
    main()
