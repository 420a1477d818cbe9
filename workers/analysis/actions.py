"""Actions: Kinetics-400 labels and a vector for each shot, and genres from text prompts."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from workers.analysis.analyser import Analyser, Findings, Shots, ShotSums, best_labels, block
from workers.arrays import Array, Arrays, unit
from workers.models.runner import Recipe
from workers.models.xclip import CLIP_FRAMES, RECIPE, SIDE, XClip
from workers.video.packs import Sample
from workers.video.picture import Picture, Region
from workers.video.resizing import resize_smoothly
from workers.video.spans import Span

LONGEST_SEQUENCE = 32

_LABELS_SHOWN = 5
# X-CLIP takes some scenes for cards, so unless it is sure, the background has to be plain too.
_SURE_CARD, _LIKELY_CARD = 0.95, 0.6
_PLAIN_SHARE, _PLAIN_LEVELS = 0.6, 12
_ACTION_WEIGHT, _VECTOR_WEIGHT = 0.10, 0.55

_GLIMPSE_SIDE = 28
_CONTRAST_FLOOR = 20  # keeps the noise of a dark shot from counting as change
# The change that an encoded frame has to account for. `benchmarks.fidelity` measures what it costs.
FRAME_PRICE = 0.025
# Before a fixed camera, a whole action changes few pixels. So a frame stands in only for its
# neighbours in time, unless nothing moves at all.
_STAND_IN_SECONDS, _NO_CHANGE = 1.0, 0.01
_SUBSETS = np.array(list(product([True, False], repeat=CLIP_FRAMES))[:-1])


class ActionAnalyser(Analyser):
    revision = 1

    @property
    def recipe(self) -> Recipe:
        return RECIPE

    def sample(self, span: Span) -> Iterator[Sample]:
        yield clip_of(span, FRAME_PRICE)

    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        xclip, sums = XClip(self.network), ShotSums()
        for clip, reading in xclip.read(samples):
            sums.add(clip, **vars(reading), plain=_plain_share(clip.pixels))
        means = sums.means()
        return means | {
            "vector": unit(means["vector"]),
            "action_labels": np.array(xclip.actions),
            "genre_labels": np.array(xclip.genres),
        }

    def cards(self, features: Arrays, shot_count: int) -> Array:
        is_plain = features["plain"] > _PLAIN_SHARE
        return features["card"] > np.where(is_plain, _LIKELY_CARD, _SURE_CARD)

    def describe(self, features: Arrays, shots: Shots) -> Findings:
        labels = features["action_labels"].tolist()
        actions, vector, genres = (
            shots.weights @ features[name] for name in ("actions", "vector", "genres")
        )
        odds = np.exp(genres - genres.max())
        return Findings(
            trailer={
                "actions": best_labels(actions, labels, _LABELS_SHOWN),
                "predicted_genres": best_labels(
                    odds / odds.sum(), features["genre_labels"].tolist()
                ),
            },
            shots=[
                {"actions": best_labels(scores, labels, _LABELS_SHOWN)}
                for scores in features["actions"]
            ],
            blocks={
                "labels": block(np.sqrt(actions), _ACTION_WEIGHT),
                "vector": block(vector, _VECTOR_WEIGHT),
            },
            extras={"shots": _sequence(features["vector"], shots), "prompts": genres},
        )


def _sequence(vectors: Array, shots: Shots) -> Array:
    """Each shot's vector and length. Of many, an even spread, which bounds a training's memory."""
    counted = np.column_stack([vectors, np.diff(shots.edges)])[shots.weights > 0]
    kept = np.linspace(0, len(counted) - 1, min(len(counted), LONGEST_SEQUENCE)).round().astype(int)
    return np.asarray(counted[kept], np.float16)


def clip_of(span: Span, frame_price: float) -> Sample:
    """Eight frames spread over the span. One that barely differs from another is replaced by it."""
    pictures = span.spread(CLIP_FRAMES)
    region = middle_square(pictures[0], span.region)
    shown = [pictures[index] for index in _stand_ins(pictures, region, frame_price)]
    distinct = {picture.time: picture for picture in shown}
    pixels = np.stack(
        [distinct[time].rgb((SIDE, SIDE), region, resize_smoothly) for time in sorted(distinct)]
    )
    return Sample(span.shot, span.seconds, [picture.time for picture in shown], region, pixels)


def _plain_share(frames: Array) -> Array:
    """The share of the pixels that have the background's colour."""
    pixels = frames[:, ::8, ::8].reshape(-1, 3)
    distances = np.abs(pixels - np.median(pixels, axis=0)).max(axis=1)
    return np.asarray(np.mean(distances < _PLAIN_LEVELS))


def middle_square(picture: Picture, region: Region) -> Region:
    half_x, half_y = (min(picture.extent(region)) / side / 2 for side in picture.size)
    return Region(0.5 - half_x, 0.5 - half_y, 0.5 + half_x, 0.5 + half_y)


def _stand_ins(pictures: list[Picture], region: Region, frame_price: float) -> Array:
    """For each picture, the nearest in the subset that best trades change against frames."""
    size = (_GLIMPSE_SIDE, _GLIMPSE_SIDE)
    glimpses = np.array([p.rgb(size, region).ravel() for p in pictures], np.float32)
    contrast = glimpses.std(axis=1)
    change = np.abs(glimpses[:, None] - glimpses).mean(axis=2)
    change /= (contrast[:, None] + contrast) / 2 + _CONTRAST_FLOOR
    times = np.array([picture.time for picture in pictures])
    change[(np.abs(times[:, None] - times) > _STAND_IN_SECONDS) & (change > _NO_CHANGE)] = np.inf
    allowed = np.where(_SUBSETS[:, None], change, np.inf)  # subset, picture, stand-in
    costs = allowed.min(axis=2).mean(axis=1) + frame_price * _SUBSETS.sum(axis=1)
    return np.asarray(allowed[costs.argmin()].argmin(axis=1))
