"""Search on real servers: its accuracy, its floor, and the speed of reasons.

Analysers run in this process.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
from PIL import Image
from sqlalchemy import Connection, text

from benchmarks import report
from benchmarks.inputs import data
from matinee.service import explaining, searching
from matinee.stack import lifecycle
from schemas.findings import Analysis
from schemas.records import Detector, Entry
from storage import analyses, installation, models, trailers
from storage.database import transaction
from storage.migrations import migrate
from tasks import analysers
from tasks.indexes import moments
from workers.analysis.summary import summarise
from workers.arrays import Arrays
from workers.video.decode import decode
from workers.video.packs import Sample
from workers.video.reader import Video
from workers.video.spans import Span

TARGET = 0.7

# What the trailers show and do not show, model-labelled. The floor was chosen on other phrases.
_PRESENT = """a big white bunny, a squirrel, a stream with flowers, a burrow under a tree, a pistol,
    a woman looking at screens, a man opening a door, a snowy street, fire, a ball on the grass,
    a park, a man in a hat, sand dunes, a flying creature, a girl holding a spear, rooftops,
    outer space, the bridge of a starship, a bald man, a robot"""
_ABSENT = """a lion, a hamburger, a birthday party, golf, a camel, spaghetti, a violinist,
    a polar bear, a hospital operation, a ferris wheel, a scuba diver, knitting, a flock of sheep,
    a christmas tree, ice hockey, a kitchen, a skateboarder, the eiffel tower, a dog, a waterfall"""
_NONSENSE = """sdfsdfsdf, mnbvcxz, wug dax blicket, 98765 4321, !!!, dolor amet elit, of the the,
    qqqq, hjkl yuio, b, ---, frobnicate quux, zrk plmt, a1b2c3, uhh, xx yy zz, vbnm ghjk rtyu,
    @@##, flibber jabber, oiuwer"""
_FRAMES_APART = 7  # seconds
_SHOTS, _RECOMMENDED = 100, 12

Analysed = tuple[Analysis, dict[str, Arrays]]

# An installation has to name one. Search never runs it.
_DETECTOR = Detector(name="unused", family="transformers", revision="0")


def analyse(file: Path) -> Analysed:
    """As the pipeline does, with only the analysers that are cheap or that search needs."""
    chosen = {name: analysers.using(_DETECTOR)[name] for name in ("colour", moments.ANALYSER)}
    samples: dict[str, list[Sample]] = {name: [] for name in chosen}

    def keep(span: Span) -> None:
        for name, analyser in chosen.items():
            samples[name] += analyser.sample(span)

    timeline = decode(file, keep)
    features = {name: analyser.analyse(samples[name]) for name, analyser in chosen.items()}
    return summarise(timeline, chosen, features, str)[0], features


def publish(title: str, analysis: Analysis, features: Mapping[str, Arrays], **versions: str) -> int:
    """A new trailer. Its analysers are the current ones, but for those in `versions`."""
    with transaction() as db:
        installation.record_detector(db, _DETECTOR, replace=False)
        model = models.untrained(db, analysers.edition(analysers.recorded(db)) | versions)
        trailer_id = _new_trailer(db, title)
        analyses.save(db, trailer_id, model.edition_id, analysis, {}, blocks=b"", extras=b"")
        moments.update(db, trailer_id, analysis, features)
    return trailer_id


def first_captions_found() -> float:
    """The share of the COCO images that their first caption finds first. Publishes them."""
    listed = json.loads(data("coco/annotations/captions_val2017.json").read_text())
    first = {each["image_id"]: each["caption"] for each in reversed(listed["annotations"])}
    ids = {int(file.stem): publish(file.stem, *analyse(file)) for file in _coco()}
    found = {image: [each.id for each in searching.by_text(first[image], 1)] for image in ids}
    return sum(found[image] == [ids[image]] for image in ids) / len(ids)


def _coco() -> list[Path]:
    return sorted(data("coco/val2017").iterdir())


def _floor(videos: Mapping[Path, Analysed], scratch: Path) -> None:
    ids = {file: publish(file.stem, *analysed) for file, analysed in videos.items()}
    for name, phrases in {"Present": _PRESENT, "Absent": _ABSENT, "Nonsense": _NONSENSE}.items():
        answered = [bool(searching.by_text(phrase, 1)) for phrase in phrases.split(",")]
        _tally(f"{name} phrases that get an answer", answered)
    _tally("COCO images that get an answer", [bool(searching.by_picture(f, 1)) for f in _coco()])
    ranks = [
        rank
        for file, (analysis, _) in videos.items()
        if file.stem != "sintel_trailer_b"  # the same frames again
        for rank in _ranks_of_frames(file, ids[file], analysis, scratch / "frame.jpg")
    ]
    _tally("Frames that find their shot first", [rank == 0 for rank in ranks])
    _tally("Frames that find it among ten", [rank is not None for rank in ranks])


def _ranks_of_frames(
    file: Path, trailer_id: int, analysis: Analysis, still: Path
) -> Iterator[int | None]:
    due = _FRAMES_APART / 2
    for picture in Video(file):
        if picture.time < due:
            continue
        due += _FRAMES_APART
        number = sum(shot.start <= picture.time for shot in analysis.shots) - 1
        if analysis.shots[number].mark is None:
            Image.fromarray(picture.rgb(picture.fit(640))).save(still)
            found = [(each.id, each.shot) for each in searching.by_picture(still, 10)]
            yield found.index((trailer_id, number)) if (trailer_id, number) in found else None


def _speed(videos: Sequence[Analysed]) -> None:
    """On trailers that are real shots drawn at random."""
    shots = [shot for analysis, _ in videos for shot in analysis.shots]
    vectors = np.concatenate([features[moments.ANALYSER]["vector"] for _, features in videos])
    scenes = [number for number, shot in enumerate(shots) if shot.mark is None]
    ids = []
    for drawn in np.random.default_rng(0).choice(scenes, (_RECOMMENDED + 1, _SHOTS)):
        analysis = videos[0][0].model_copy(update={"shots": [shots[each] for each in drawn]})
        ids.append(publish("Drawn", analysis, {moments.ANALYSER: {"vector": vectors[drawn]}}))
    _time(f"Reasons for {_RECOMMENDED} trailers", lambda: explaining.reasons(ids[0], ids[1:]))


def _new_trailer(db: Connection, title: str) -> int:
    [trailer_id] = trailers.new_ids(db, 1)
    entry = Entry(location=f"https://films.example/{trailer_id}.mp4", title=title)
    trailers.create(db, {trailer_id: entry}, trailers.Terms())
    return trailer_id


def _tally(name: str, outcomes: Sequence[bool]) -> None:
    report.row(name, f"{sum(outcomes)} of {len(outcomes)}")


def _time(name: str, work: Callable[[], object]) -> None:
    took = 1000 * np.array(repeat(work, number=1, repeat=21)[1:])
    report.row(name, f"median {np.median(took):.0f} ms, least {took.min():.0f} ms")


def _empty() -> None:
    with transaction() as db:
        db.execute(text("TRUNCATE films CASCADE"))


def main() -> None:
    with TemporaryDirectory(prefix="matinee-") as home:
        os.environ["MATINEE_HOME"] = home
        with lifecycle.servers_for_a_while(lambda _: None):
            migrate()
            report.header("Measure", "Result")
            found = first_captions_found()
            report.row("First captions that find their image first", f"{found:.2f}")
            _empty()
            videos = {file: analyse(file) for file in sorted(data("trailers").iterdir())}
            _floor(videos, Path(home))
            _empty()
            _speed(list(videos.values()))
    report.conclude({f"first captions find at least {TARGET}": found >= TARGET})


if __name__ == "__main__":
    main()
