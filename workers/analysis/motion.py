"""Motion: dense optical flow, the camera's apart from the subjects', and the pace of cutting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from schemas.findings import Motion, Pacing
from workers.analysis.analyser import Analyser, Findings, Shots, ShotSums, block
from workers.arrays import Array, Arrays
from workers.video.packs import Sample
from workers.video.spans import Span

_PER_SECOND = 4
_SIDE = 320
_SHORTEST_SIDE = 64  # the flow's pyramid needs room
_GRID = 8  # the flow is read at one point in each cell of this many pixels
_LEAST_TEXTURE = 1.5  # in grey levels; a flat cell shows no motion, whatever the flow says
_LEAST_POINTS = 12
_CAMERA_TOLERANCE = 0.5  # pixels

_SPEEDS = np.geomspace(0.005, 1.28, 9)  # the histograms' bins, in picture widths a second
_DIRECTIONS = 8
_SHOT_LENGTHS = np.geomspace(0.25, 32, 8)
_CURVE_POINTS = 10
_FLOW_WEIGHT, _PACE_WEIGHT = 0.08, 0.05


class MotionAnalyser(Analyser):
    revision = 1

    def sample(self, span: Span) -> Iterator[Sample]:
        """Pairs of neighbouring pictures. A span lies within a shot, so none straddles a cut."""
        if len(span.pictures) < 2:
            return
        following = {first.time: second for first, second in pairwise(span.pictures)}
        starts = replace(span, pictures=span.pictures[:-1])
        width, height = span.pictures[0].fit(_SIDE, span.region, enlarge=True)
        size = max(width, _SHORTEST_SIDE), max(height, _SHORTEST_SIDE)
        count = starts.count(_PER_SECOND)
        for first in starts.spread(count):
            pair = first, following[first.time]
            pixels = np.stack([picture.luma(size, span.region) for picture in pair])
            times = [picture.time for picture in pair]
            yield Sample(span.shot, span.seconds / count, times, span.region, pixels)

    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        sums, shape = ShotSums(), None
        for sample in samples:
            if sample.pixels.shape != shape:  # DIS adapts its settings to the first size it sees
                shape = sample.pixels.shape
                flow_finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            before, after = sample.pixels
            flow = flow_finder.calc(before, after, None)  # type: ignore[call-overload]
            sums.add(sample, **_measure(before, flow, sample.times[1] - sample.times[0]))
        return sums.means()

    def describe(self, features: Arrays, shots: Shots) -> Findings:
        by_shot: list[dict[str, object]] = [{} for _ in range(len(shots))]
        trailer: dict[str, object] = {}
        flow, pace = np.zeros(2 * len(_SPEEDS) + _DIRECTIONS), np.zeros(len(_SHOT_LENGTHS))
        measured = {name: rows for name, rows in features.items() if name != "shots"}
        for row, shot in enumerate(features["shots"]):
            by_shot[shot]["motion"] = _motion({name: rows[row] for name, rows in measured.items()})
        if (weights := shots.weights[features["shots"]]).any():
            pooled = {name: np.average(rows, 0, weights) for name, rows in measured.items()}
            trailer["motion"] = _motion(pooled)
            directions = _shares(pooled["directions"]) / 2  # they say less than speeds do
            flow = np.concatenate([pooled["camera_speeds"], pooled["subject_speeds"], directions])
        if shots.edges[-1]:
            trailer["pacing"] = _pacing(shots.edges)
            pace = _histogram(np.diff(shots.edges)[shots.weights > 0], _SHOT_LENGTHS)
        blocks = {
            "flow": block(np.sqrt(flow), _FLOW_WEIGHT),
            "pace": block(np.sqrt(pace), _PACE_WEIGHT),
        }
        return Findings(trailer, by_shot, blocks)


def _measure(picture: Array, flow: Array, seconds: float) -> Arrays:
    height, width = picture.shape
    rows, columns = np.nonzero(_texture(picture) > _LEAST_TEXTURE)
    if len(rows) < _LEAST_POINTS:
        rows, columns, flow = np.zeros(1, int), np.zeros(1, int), np.zeros_like(flow)
    y, x = rows * _GRID + _GRID // 2, columns * _GRID + _GRID // 2
    points = np.stack([x - width / 2, y - height / 2], axis=1).astype(np.float32)
    moves = flow[y, x]
    camera = _camera(points, moves)
    camera_moves = points @ camera[:, :2].T + camera[:, 2] - points

    to_speed = 1 / width / seconds
    speeds, camera_speeds, subject_speeds = (
        np.hypot(*each.T) * to_speed for each in (moves, camera_moves, moves - camera_moves)
    )
    sectors = np.round(np.arctan2(moves[:, 1], moves[:, 0]) / (2 * np.pi) * _DIRECTIONS)
    pan, tilt = camera[:, 2] * (-to_speed, to_speed)  # the picture slides against the camera
    zoom = (np.hypot(*camera[0, :2]) - 1) / seconds
    return {
        "speeds": _histogram(speeds, _SPEEDS),
        "camera_speeds": _histogram(camera_speeds, _SPEEDS),
        "subject_speeds": _histogram(subject_speeds, _SPEEDS),
        "directions": np.bincount(sectors.astype(int) % _DIRECTIONS, speeds, _DIRECTIONS)
        / len(speeds),
        "summary": np.array([camera_speeds.mean(), subject_speeds.mean(), pan, tilt, zoom]),
    }


def _texture(picture: Array) -> Array:
    """The standard deviation of each cell of the grid."""
    rows, columns = (side // _GRID for side in picture.shape)
    values = picture[: rows * _GRID, : columns * _GRID].astype(np.float32)
    mean, mean_square = (
        cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA)
        for each in (values, values * values)
    )
    return np.asarray(np.sqrt(np.maximum(mean_square - mean * mean, 0)))


def _camera(points: Array, moves: Array) -> Array:
    """The shift, turn and zoom that explain most of the flow."""
    fitted = None
    if len(points) >= _LEAST_POINTS:
        fitted, _ = cv2.estimateAffinePartial2D(
            points, points + moves, ransacReprojThreshold=_CAMERA_TOLERANCE, maxIters=100
        )
    return np.eye(2, 3) if fitted is None else fitted


def _histogram(values: Array, bins: Array) -> Array:
    """Each value is shared between the two bins around it, so that near values look alike."""
    places = np.interp(np.log(np.maximum(values, bins[0])), np.log(bins), range(len(bins)))
    closeness = np.maximum(1 - np.abs(places[:, None] - np.arange(len(bins))), 0)
    return np.asarray(closeness.mean(axis=0))


def _shares(amounts: Array) -> Array:
    return amounts / amounts.sum() if amounts.any() else amounts


def _motion(measured: Arrays) -> Motion:
    camera, subject, pan, tilt, zoom = measured["summary"].tolist()
    return Motion(
        magnitude_histogram=measured["speeds"].tolist(),
        direction_histogram=_shares(measured["directions"]).tolist(),
        camera=camera,
        subject=subject,
        pan=pan,
        tilt=tilt,
        zoom=zoom,
    )


def _pacing(edges: Array) -> Pacing:
    duration = edges[-1]
    marks = np.linspace(0, duration, _CURVE_POINTS + 1)
    shots_in_part = np.diff(np.interp(marks, edges, range(len(edges))))
    return Pacing(
        shots_per_minute=60 * (len(edges) - 1) / duration,
        median_shot_length=float(np.median(np.diff(edges))),
        curve=(duration / _CURVE_POINTS / shots_in_part).tolist(),
    )
