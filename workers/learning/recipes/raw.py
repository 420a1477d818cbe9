"""The cosine of one view of the trailers: centred and shortened, but not taught."""

import numpy as np

from workers.arrays import Array
from workers.learning.algebra import principal_axes
from workers.learning.frozen import Chain
from workers.learning.inputs import View
from workers.learning.learnt import Recommender
from workers.learning.lesson import Lesson

_SIZE = 64


def recommender(lesson: Lesson, view: View) -> Recommender:
    chain = Chain().linear(axes_of(lesson, view)).then("unit")
    return Recommender(query=chain, item=chain)


def axes_of(lesson: Lesson, view: View) -> Array:
    only = lesson.seen.by_column({view: 1}).astype(np.float32)
    return principal_axes(lesson.seen.matrix[lesson.anchors] * only, _SIZE) * only[:, None]
