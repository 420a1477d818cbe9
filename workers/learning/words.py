"""Synopses as vectors, by latent semantic analysis of the team's own, in whatever language."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np

from workers.arrays import Array, unit
from workers.learning.algebra import principal_axes
from workers.learning.stored import Stored, Weights

_MOST_STEMS = 4000
_MOST_TEXTS = 5000
_STEM_LETTERS = 6
_SIZE = 96
# Scripts without spaces go a character at a time.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]{2,}")


class Words(Stored, frozen=True):
    stems: dict[str, int]
    vectors: Weights
    centre: Weights

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self | None:
        """None if the texts have no word in common."""
        texts = texts[:: 1 + len(texts) // _MOST_TEXTS]
        counts = Counter(stem for text in texts for stem in _stems(text))
        common = {stem: count for stem, count in counts.most_common(_MOST_STEMS) if count > 1}
        if not common:
            return None
        stems = {stem: number for number, stem in enumerate(common)}
        rarity = np.log((1 + len(texts)) / np.array([*common.values()], np.float32))
        weighted = _sums(texts, stems, np.diag(rarity))
        vectors = rarity[:, None] * principal_axes(weighted - weighted.mean(axis=0), _SIZE)
        return cls(stems=stems, vectors=vectors, centre=_sums(texts, stems, vectors).mean(axis=0))

    def encode(self, texts: Sequence[str]) -> Array:
        """The last column says whether there is a text at all."""
        is_given = np.array([[bool(text)] for text in texts], np.float32)
        centred = _sums(texts, self.stems, self.vectors) - self.centre
        return np.hstack([centred * is_given, is_given - 0.5])


def _sums(texts: Sequence[str], stems: dict[str, int], vectors: Array) -> Array:
    known = ([stems[stem] for stem in _stems(text) if stem in stems] for text in texts)
    return unit(np.array([vectors[rows].sum(axis=0) for rows in known]))


def _stems(text: str) -> list[str]:
    return sorted({word[:_STEM_LETTERS] for word in _WORD.findall(text.casefold())})
