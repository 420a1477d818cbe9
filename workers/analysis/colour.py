"""Colour: histograms, a palette, brightness, contrast and saturation; and the picture's shape."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from schemas.findings import Colour, Histogram, Swatch
from workers.analysis.analyser import Analyser, Findings, Shots, ShotSums, block
from workers.arrays import Array, Arrays
from workers.video.packs import Sample, frames_of
from workers.video.spans import Span

_PER_SECOND = 4
_SIDE = 160
_CHANNEL_BINS = 16
_CUBE_BINS = 8  # along each edge of the RGB cube
_PALETTE_SIZE = 5
_SWATCH_RADIUS = 56  # colours this close in RGB are one swatch
_WEIGHT = 0.12


class ColourAnalyser(Analyser):
    revision = 2

    def sample(self, span: Span) -> Iterator[Sample]:
        return frames_of(span, _PER_SECOND, _SIDE)

    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        sums = ShotSums()
        for sample in samples:
            sums.add(sample, **_measure(sample.pixels[0]))
        return sums.means()

    def describe(self, features: Arrays, shots: Shots) -> Findings:
        rows = [features[name] for name in ("histogram", "cube", "cube_colours", "tone")]
        histogram, cube, *_ = pooled = [np.tensordot(shots.weights, each, 1) for each in rows]
        half = _CUBE_BINS // 2
        coarse_cube = cube.reshape(half, 2, half, 2, half, 2).sum(axis=(1, 3, 5))
        shares = np.concatenate([histogram.ravel() / 3, coarse_cube.ravel()])
        return Findings(
            trailer={"colour": _colour(*pooled)},
            shots=[{"colour": _colour(*shot)} for shot in zip(*rows, strict=True)],
            blocks={"histogram": block(np.sqrt(shares), _WEIGHT)},
            # Academy, widescreen or scope says much about when a film was made, and for whom.
            extras={"shape": shots.weights @ features["shape"]},
        )


def _measure(rgb: Array) -> Arrays:
    channels = np.ascontiguousarray(rgb.reshape(-1, 3).T)
    pixel_count = channels.shape[1]
    red, green, blue = channels.astype(np.intp) // (256 // _CUBE_BINS)
    cells = (red * _CUBE_BINS + green) * _CUBE_BINS + blue
    histogram = [
        np.bincount(c // (256 // _CHANNEL_BINS), minlength=_CHANNEL_BINS) for c in channels
    ]
    cube_colours = [np.bincount(cells, channel, _CUBE_BINS**3) for channel in channels]
    brightness, contrast = cv2.meanStdDev(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    # Summed over the picture first, so that the noise in dark pixels does not count as colour.
    strongest, weakest = channels.max(axis=0).sum(), channels.min(axis=0).sum()
    saturation = (strongest - weakest) / max(strongest, 16 * pixel_count)
    return {
        "histogram": np.array(histogram) / pixel_count,
        "cube": np.bincount(cells, minlength=_CUBE_BINS**3) / pixel_count,
        "cube_colours": np.array(cube_colours).T / pixel_count,  # each cell's mean, times its share
        "shape": np.array(rgb.shape[1] / rgb.shape[0]),
        "tone": np.array([brightness.item() / 255, contrast.item() / 127.5, saturation]),
    }


def _colour(histogram: Array, cube: Array, cube_colours: Array, tone: Array) -> Colour:
    red, green, blue = histogram.tolist()
    brightness, contrast, saturation = tone.tolist()
    return Colour(
        histogram=Histogram(red=red, green=green, blue=blue),
        palette=sorted(_swatches(cube, cube_colours), key=lambda swatch: -swatch.share),
        brightness=brightness,
        contrast=contrast,
        saturation=saturation,
    )


def _swatches(cube: Array, cube_colours: Array) -> Iterator[Swatch]:
    """Take the commonest colour with its neighbours, then the commonest of the rest, and so on."""
    shares, sums = cube[cube > 0], cube_colours[cube > 0]
    for _ in range(_PALETTE_SIZE):
        if not shares.size:
            return
        colours = sums / shares[:, None]
        near = np.linalg.norm(colours - colours[shares.argmax()], axis=1) < _SWATCH_RADIUS
        share = shares[near].sum()
        mean = np.round(sums[near].sum(axis=0) / share).astype(np.uint8)
        yield Swatch(hex=f"#{mean.tobytes().hex()}", share=share)
        shares, sums = shares[~near], sums[~near]
