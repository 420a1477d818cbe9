"""Fingerprints of footage that never was."""

import numpy as np

from workers.footage.fingerprint import DIMENSIONS, TICKS_PER_SECOND, VIEWS, Fingerprint, quantised


def shot(seed, seconds=3, pace=0.2):
    """Vectors that wander from a random picture, by `pace` a tick."""
    random = np.random.default_rng(seed)
    steps = random.normal(0, pace, (round(seconds * TICKS_PER_SECOND), VIEWS, DIMENSIONS))
    return random.normal(size=(VIEWS, DIMENSIONS)) + steps.cumsum(axis=0)


def still(seed):
    return shot(seed, 1 / TICKS_PER_SECOND)


def cut(*shots, marked=(), noise=0.1):
    """With noise of its own, as every encode has."""
    vectors = np.concatenate(shots)
    seed = [len(vectors), int(noise * 1000), int(abs(vectors[0, 0, 0]) * 1000)]
    vectors = vectors + np.random.default_rng(seed).normal(0, noise, vectors.shape) * (vectors != 0)
    duration = len(vectors) / TICKS_PER_SECOND if len(vectors) > 1 else 0
    return Fingerprint.of(quantised(vectors), duration, marked)


def places(sharing):
    return [tuple(span.model_dump().values()) for span in sharing.spans]
