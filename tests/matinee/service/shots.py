"""Trailers whose shots have known vectors."""

import numpy as np

from benchmarks.search import publish
from schemas.findings import Analysis, Shot
from workers.arrays import unit

AXES = np.eye(512)


def near(axis, cosine, towards):
    return cosine * AXES[axis] + np.sqrt(1 - cosine**2) * AXES[towards]


def shots_with(vectors, marks=None, **report):
    """An analysis and its features. Each shot lasts two seconds."""
    shots = [
        Shot(start=2 * n, end=2 * n + 2, transition=None, keyframe="", mark=(marks or {}).get(n))
        for n in range(len(vectors))
    ]
    return Analysis(shots=shots, **report), {"actions": {"vector": unit(np.array(vectors))}}


def trailer(*vectors, marks=None, versions=None, **report):
    return publish("A trailer", *shots_with(vectors, marks, **report), **versions or {})
