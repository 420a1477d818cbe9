"""Filling an installation with 100,000 trailers, and timing `publish` on the way."""

import time
from statistics import median

import cv2
import numpy as np
from sqlalchemy import text

from benchmarks import clones, overlaps_at_scale, recuts
from benchmarks.installation import Installation, eventually
from storage import neighbours

SMALL = 1000
IDS = range(clones.FIRST_ID, clones.FIRST_ID + 100_000)
SHARING = IDS[:8]  # trailers of 90 s, each with the footage of the seven others, or a third of it
WATCHED = IDS[:5000]

_ORIGINAL = 1
_LANDMARKS = 5 * clones.SHOTS  # a real trailer has between three and four for each shot
_VIEWERS, _VIEWINGS_EACH = 50_000, 10
_PUBLISHED = 5
_LOOK = recuts.Look(size=(320, 180), rate=15, crf=28)


def build(matinee: Installation) -> float:
    """Returns the milliseconds that publishing took while the catalogue was small."""
    publishing_ms(matinee, 1)
    footage = dict(zip(IDS, overlaps_at_scale.page(), strict=False))
    for ids in (IDS[:SMALL], IDS[SMALL:]):
        # Each is committed by itself, so that the train worker can index the first meanwhile.
        for add in (clones.add, clones.add_shots, clones.add_gists):
            with matinee.transaction() as db:
                add(db, _ORIGINAL, ids)
        with matinee.transaction() as db:
            others = ids[len(footage) :]
            overlaps_at_scale.fill(db, others, _LANDMARKS, footage[IDS[0]])
        if ids[0] == IDS[0]:
            _tidy(matinee)
            small = publishing_ms(matinee)
    with matinee.transaction() as db:
        for trailer_id, vectors in footage.items():
            overlaps_at_scale.publish(db, trailer_id, vectors)
    _import_viewings(matinee)
    if not eventually(lambda: _is_indexed(matinee), patience=1800):
        raise RuntimeError("The train worker has not indexed the vectors.")
    _tidy(matinee)
    return small


def publishing_ms(matinee: Installation, videos: int = _PUBLISHED) -> float:
    """The median of new videos of ten shots."""
    file, taken = matinee.home / "new.mp4", []
    for _ in range(videos):
        scenes = np.random.default_rng().integers(256, size=(clones.SHOTS, 9, 16, 3), dtype="u1")
        frames = (cv2.resize(each, _LOOK.size) for each in scenes.repeat(_LOOK.rate, axis=0))
        [added] = matinee.json("add", recuts.encode(file, frames, _LOOK), "--wait")
        taken.append(1000 * matinee.json("show", added["id"])["stages"][-1]["seconds"])
    return float(median(taken))


def _import_viewings(matinee: Installation) -> None:
    films = np.random.default_rng(0).choice(WATCHED, (_VIEWERS, _VIEWINGS_EACH)).tolist()
    lines = (f"{viewer},{film}\n" for viewer, seen in enumerate(films) for film in seen)
    matinee.run("viewings", "import", "-", stdin="viewer,film id\n" + "".join(lines))


def _is_indexed(matinee: Installation) -> bool:
    time.sleep(2)  # asking takes a core from the build
    with matinee.transaction() as db:
        return neighbours.of(db, None) is not None


def _tidy(matinee: Installation) -> None:
    """As Postgres would by itself, in the time that a real catalogue takes to arrive."""
    with matinee.transaction() as db:
        db.execute(text("COMMIT"))
        db.execute(text("VACUUM ANALYZE"))
        db.execute(text("CHECKPOINT"))
