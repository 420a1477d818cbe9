"""Whose face it is. A wrong name is worse than none, so every doubt leaves it unknown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from operator import itemgetter

import numpy as np

from schemas.people import Candidate, Naming
from workers.arrays import Array, unit
from workers.faces.finding import VECTOR

_MARGIN = 0.1  # by which the second person must be further away, as a share of the limit


class Gallery:
    def __init__(self, headshots: Iterable[tuple[int, bytes]], limit: float) -> None:
        """Each headshot is a person's id and a vector."""
        by_person = defaultdict(list)
        for person, vector in headshots:
            by_person[person].append(vector)
        known = [_with_mean(_matrix(vectors), limit) for vectors in by_person.values()]
        self._people, self._firsts = np.array([*by_person]), np.cumsum([0, *map(len, known)])[:-1]
        self._known = np.concatenate(known) if known else None
        self._limit = limit

    def name(self, faces: Sequence[Candidate]) -> dict[int, Naming]:
        """By the faces' ids. Those that are unknown, or confirmed already, are left out."""
        taken = {(face.picture, face.confirmed_as) for face in faces}
        open_faces = [face for face in faces if face.vector and face.confirmed_as is None]
        named = {}
        for distance, person, face in sorted(self._plain_matches(open_faces), key=itemgetter(0)):
            if (face.picture, person) not in taken:
                taken.add((face.picture, person))
                named[face.id] = Naming(person, self._score(distance))
        return named

    def resembling(self, vectors: Mapping[int, bytes]) -> list[int]:
        """The ids of those that are within the limit of anybody here."""
        if not vectors or self._known is None:
            return []
        nearest = self._distances(_matrix([*vectors.values()]), self._known).min(axis=1)
        return list(compress(vectors, nearest <= self._limit))

    def _plain_matches(self, faces: Sequence[Candidate]) -> Iterator[tuple[float, int, Candidate]]:
        if not faces or self._known is None:
            return
        distances = self._distances(_matrix([face.vector or b"" for face in faces]), self._known)
        for row in np.flatnonzero(distances.min(axis=1) <= self._limit).tolist():
            face, own = faces[row], distances[row]
            distance, person = float(own.min()), int(self._people[own.argmin()])
            rivals = own[~np.isin(self._people, [person, *face.rejected])]
            is_close_call = (rivals < distance + _MARGIN * self._limit).any()
            if person not in face.rejected and not is_close_call:
                yield distance, person, face

    def _distances(self, faces: Array, known: Array) -> Array:
        """From each face to each person's nearest vector."""
        squares = (faces**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * faces @ known.T
        return np.asarray(np.sqrt(np.minimum.reduceat(squares, self._firsts, axis=1).clip(0)))

    def _score(self, distance: float) -> float:
        """1 for the very same picture, and a half at the limit. It is not a probability."""
        return round(1 - (distance / self._limit) ** 2 / 2, 4)


def _with_mean(vectors: Array, limit: float) -> Array:
    """A new photo tends to be nearer to that than to any one headshot, unless those are unlike."""
    mean = unit(vectors.mean(axis=0)) * np.linalg.norm(vectors, axis=1).mean()
    is_typical = np.linalg.norm(vectors - mean, axis=1).max() <= limit
    return np.vstack([vectors, mean]) if is_typical else vectors


def _matrix(vectors: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(vectors), VECTOR).reshape(len(vectors), -1)
