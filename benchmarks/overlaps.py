"""Shared footage: precision and recall by duration, on re-edits whose every piece is known.

python -m benchmarks.overlaps [--tuning] [--edits N]
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import recuts, report
from benchmarks.inputs import data
from benchmarks.recuts import Look, Piece, Reel
from matinee.service.demo import footage_folder
from schemas.footage import Sharing
from schemas.records import Detector
from workers.analysis.analyser import Setup
from workers.analysis.fingerprints import FingerprintAnalyser
from workers.arrays import Array
from workers.footage import landmarks
from workers.footage.comparison import compare, gist, may_be_copies
from workers.footage.fingerprint import Fingerprint, ticks_of
from workers.video.decode import decode
from workers.video.packs import Sample

_TARGET = 0.95
_STEP = 0.02  # seconds between the moments that are judged
_FILMS_IN_EDIT = 4
_NOTHING = Sharing(share=0, other_share=0, is_copy=False, spans=[])
_ANALYSER = FingerprintAnalyser(Setup(Path(), Detector(name="", family="ultralytics", revision="")))


@dataclass(frozen=True)
class Edit:
    pieces: Sequence[Piece]
    fingerprint: Fingerprint

    @property
    def is_whole(self) -> bool:
        return len(self.pieces) == 1


def fingerprinted(path: Path, cards: Iterable[tuple[float, float]] = ()) -> Fingerprint:
    """As the pipeline makes it, except that cards are given and not recognised."""
    samples: list[Sample] = []
    timeline = decode(path, lambda span: samples.extend(_ANALYSER.sample(span)))
    edges = timeline.edges
    black = [(edges[shot], edges[shot + 1]) for shot in np.flatnonzero(timeline.is_black)]
    vectors = _ANALYSER.analyse(samples)["vectors"]
    return Fingerprint.of(vectors, timeline.duration, [*black, *cards])


def film_of(name: str) -> str:
    return name.partition("_")[0]


def tuning_files(folder: Path) -> Iterator[Path]:
    """Other footage than the trailers. Every second clip of a montage is made dark."""
    yield from sorted(data("shots").glob("*.mp4"))
    yield footage_folder() / "bikes.mp4"
    clips = sorted(data("actions").glob("*.mp4"))
    night = (90 * np.linspace(0, 1, 256) ** 2.5).astype(np.uint8)
    for number in range(5):
        frames = (
            night[frame] if place % 2 else frame
            for place, reel in enumerate(map(Reel.read, clips[number::15]))
            for frame in reel.play(np.arange(0, min(reel.duration, 5), 1 / 24))
        )
        look = Look((480, 200 if number % 2 else 270), 24, 20, is_stretched=True)
        yield recuts.encode(folder / f"montage{number}.mp4", frames, look)


def edits(reels: Mapping[str, Reel], count: int, seed: int, folder: Path) -> Iterator[Edit]:
    """A copy of each reel, and then `count` re-edits of several films."""
    chance = random.Random(seed)
    plans = [[Piece(name, 0, reel.duration)] for name, reel in reels.items()]
    for _ in range(count):
        by_film = {film_of(name): name for name in chance.sample(list(reels), len(reels))}
        chosen = chance.sample(list(by_film.values()), _FILMS_IN_EDIT)
        plans.append(recuts.drawn_pieces({name: reels[name] for name in chosen}, chance))
    for pieces in plans:
        path = recuts.render(folder / "edit.mp4", pieces, reels, Look.drawn(chance))
        at = recuts.edges(pieces)
        cards = [(at[n], at[n + 1]) for n, each in enumerate(pieces) if each.source == recuts.CARD]
        yield Edit(pieces, fingerprinted(path, cards))


def shared(own: Fingerprint, other: Fingerprint) -> Sharing:
    """What `overlaps` would say: nothing, unless the index brings the two together."""
    probes = landmarks.probes(own)
    is_candidate = any(
        key in probes and (check ^ probes[key]).bit_count() <= landmarks.MOST_DIFFERING
        for key, check in landmarks.landmarks(other).items()
    )
    return compare(own, other) if is_candidate else _NOTHING


def judged(edit: Edit, name: str, reel: Reel, original: Fingerprint) -> Counter[str]:
    """Moments that are found, true, and both, asking about the edit and about the original."""
    at = recuts.edges(edit.pieces)
    used = [(start, p) for start, p in zip(at, edit.pieces, strict=False) if p.source == name]
    here, there = np.zeros((2, round(max(at[-1], reel.duration) / _STEP) + 1), bool)
    for start, piece in used:
        passed = np.arange(0, piece.seconds, _STEP)
        passed = passed[~reel.is_black[reel.numbers(piece.start + passed)]]
        here[_moment(start + passed)] = there[_moment(piece.start + passed)] = True
    tally: Counter[str] = Counter()
    for side, true, sharing in (
        ("edit", here, shared(edit.fingerprint, original)),
        ("original", there, shared(original, edit.fingerprint)),
    ):
        found = np.zeros_like(true)
        for span in sharing.spans:
            found[round(span.start / _STEP) : round(span.end / _STEP)] = True
        tally.update({f"{side} found": found.sum(), f"{side} true": true.sum()})
        tally[f"{side} both"] += (found & true).sum()
    return tally


def _moment(times: Array) -> Array:
    return (times / _STEP + 1e-6).astype(int)


def is_copy(own: Fingerprint, other: Fingerprint) -> bool:
    return bool(may_be_copies({0: gist(own), 1: gist(other)})) and shared(own, other).is_copy


def lone_seconds(edit: Edit, originals: Mapping[str, Fingerprint]) -> Iterator[bool]:
    """Whether the first second of each piece is found, were it all that two trailers shared."""
    for start, piece in zip(recuts.edges(edit.pieces), edit.pieces, strict=False):
        ticks = ticks_of(start, start + 1)
        second = Fingerprint.of(edit.fingerprint.vectors[ticks.start : ticks.stop], 1, [])
        if piece.source in originals and second.is_footage.all():
            yield bool(shared(originals[piece.source], second).spans)


def measure(
    reels: Mapping[str, Reel], originals: Mapping[str, Fingerprint], made: Sequence[Edit]
) -> dict[str, bool]:
    """Prints the figures, and returns which targets they meet."""
    tallies = {"Re-edits": Counter[str](), "Whole copies": Counter[str]()}
    unrelated, copies = [], Counter[tuple[bool, bool]]()
    for edit in made:
        sources = {piece.source for piece in edit.pieces}
        for name, original in originals.items():
            if name in sources:
                copies[edit.is_whole, is_copy(edit.fingerprint, original)] += 1
            elif film_of(name) in map(film_of, sources):
                continue  # two files of one film may truly share footage
            else:
                unrelated.append((edit.fingerprint, original))
            kind = "Whole copies" if edit.is_whole else "Re-edits"
            tallies[kind].update(judged(edit, name, reels[name], original))

    targets = {}
    report.header("Cuts", "Asking about", "Shared seconds", "Precision", "Recall")
    for kind, tally in tallies.items():
        for side in ("edit", "original"):
            both, found, true = (tally[f"{side} {each}"] for each in ("both", "found", "true"))
            figures = f"{true * _STEP:.0f}", f"{both / found:.3f}", f"{both / true:.3f}"
            report.row(kind, f"the {side}", *figures)
            targets[f"{kind}, asking about the {side}"] = both >= _TARGET * max(found, true)
    print()
    for one, another in combinations(originals, 2):
        pair = originals[one], originals[another]
        if film_of(one) != film_of(another):
            unrelated.append(pair)
        else:
            print(f"{one} and {another}:", shared(*pair).model_dump(exclude={"spans"}))
    alike = [pair for pair in unrelated if compare(*pair).spans]
    false = sum(any(shared(*each).spans for each in (pair, pair[::-1])) for pair in alike)
    print(f"Unrelated pairs with any span: {false} of {len(unrelated)}; unindexed, {len(alike)}")
    seconds = [is_found for edit in made for is_found in lone_seconds(edit, originals)]
    print(f"Lone seconds found: {sum(seconds)} of {len(seconds)}")
    print(f"Copies recognised: {copies[True, True]} of {len(originals)}")
    print(f"Re-edits taken for copies: {copies[False, True]}")
    return targets | {"unrelated trailers have none": not false}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the footage that set the thresholds")
    parser.add_argument("--edits", type=int, default=20)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = list(tuning_files(folder)) if options.tuning else sorted(data("trailers").iterdir())
        reels = {path.stem: Reel.read(path) for path in files}
        originals = {path.stem: fingerprinted(path) for path in files}
        made = list(edits(reels, options.edits, 0 if options.tuning else 1, folder))
    report.conclude(measure(reels, originals, made))


if __name__ == "__main__":
    main()
