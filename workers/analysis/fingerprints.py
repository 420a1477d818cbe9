"""Fingerprints: the coarse pattern of light in each picture, which survives being copied."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from workers.analysis.analyser import Analyser, Findings, Shots
from workers.arrays import Array, Arrays, unit
from workers.footage.fingerprint import DIMENSIONS, TICKS_PER_SECOND, VIEWS, quantised, ticks_of
from workers.video.packs import Sample
from workers.video.picture import Picture, Region
from workers.video.shots.frames import shrink
from workers.video.spans import Span

_WIDTH, _HEIGHT = 32, 16
_OVERSAMPLING = 4
_BAND_SHAPE = 2.4  # as wide as scope, so it lies within any usual letterbox
_CORNER = 0.25  # of the width and of the height: room for a logo
_TAPER = 0.15  # edges count less, since bars are never cropped alike
_ACROSS = 0.6  # a picture is wider than high, so a wave across it is slower
_LEAST_CONTRAST = 0.5  # in 8-bit levels
_BLUR_SECONDS = 0.15  # two frame rates never show the same instants
_HOLD_SECONDS = 0.3  # into a fade or a dissolve, whose own pictures a span lacks


class FingerprintAnalyser(Analyser):
    revision = 1

    def sample(self, span: Span) -> Iterator[Sample]:
        regions = span.region, _middle_band(span.pictures[0], span.region)
        pixels = np.array([[_glimpse(each, area) for area in regions] for each in span.pictures])
        times = [picture.time for picture in span.pictures]
        yield Sample(span.shot, span.seconds, times, span.region, pixels)

    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        vectors: list[Array] = []
        end = 0.0
        for sample in samples:
            end += sample.seconds
            middles = (np.arange(len(vectors), ticks_of(0, end).stop) + 0.5) / TICKS_PER_SECOND
            weights = _weights(np.abs(middles[:, None] - sample.times))
            vectors += list(quantised(np.tensordot(weights, _patterns(sample.pixels), 1)))
        stacked = np.array(vectors, np.int8).reshape(-1, VIEWS, DIMENSIONS)
        return {"vectors": stacked, "revision": np.array(self.revision)}

    def describe(self, features: Arrays, shots: Shots) -> Findings:
        return Findings(trailer={}, shots=[{} for _ in range(len(shots))])


def _middle_band(picture: Picture, region: Region) -> Region:
    """The same part of the picture with a letterbox or without, even if it is too dark to find."""
    half = min(picture.extent(region)[0] / _BAND_SHAPE / picture.size[1], 1) / 2
    return region._replace(top=0.5 - half, bottom=0.5 + half)


def _glimpse(picture: Picture, region: Region) -> Array:
    grid = _WIDTH * _OVERSAMPLING, _HEIGHT * _OVERSAMPLING
    return shrink(picture.luma(grid, region), (_WIDTH, _HEIGHT))


def _weights(apart: Array) -> Array:
    """Of each picture in each tick, by the seconds between them."""
    blurred = np.maximum(_BLUR_SECONDS - apart, 0)
    held = apart <= np.minimum(apart.min(axis=1, keepdims=True), _HOLD_SECONDS)
    return np.where(blurred.any(axis=1, keepdims=True), blurred, held)


def _patterns(pixels: Array) -> Array:
    """Unit vectors, whatever the brightness and the contrast. A blank picture's is zero."""
    window, waves = _basis()
    luma = pixels.reshape(*pixels.shape[:2], -1).astype(np.float32)
    luma -= (luma @ window)[..., None]
    is_visible = luma**2 @ window >= _LEAST_CONTRAST**2
    return np.asarray(unit(luma @ waves) * is_visible[..., None])


@cache
def _basis() -> tuple[Array, Array]:
    """How much each pixel counts, and the slowest cosine waves as seen through that window."""
    y, x = (np.indices((_HEIGHT, _WIDTH)).reshape(2, -1) + 0.5) / [[_HEIGHT], [_WIDTH]]
    inset = 0.5 - np.abs([x - 0.5, y - 0.5])
    window = np.clip(np.minimum(inset.min(axis=0), inset.max(axis=0) - _CORNER) / _TAPER, 0, 1)
    down, across = np.indices((_HEIGHT, _WIDTH)).reshape(2, -1)
    frequency = np.hypot(down, across * _ACROSS)
    slowest = np.argsort(frequency, kind="stable")[: DIMENSIONS + 1]
    waves = np.cos(np.pi * np.outer(x, across)) * np.cos(np.pi * np.outer(y, down))
    # Orthogonal within the window, or a plain gradient would show in every wave.
    root = np.sqrt(window)[:, None]
    waves = root * np.linalg.qr(root * waves[:, slowest]).Q
    # Slow waves are the strongest in any picture, and would make all pictures alike.
    weighted = (waves * frequency[slowest])[:, 1:]
    return (window / window.sum()).astype(np.float32), weighted.astype(np.float32)
