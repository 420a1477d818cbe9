"""A version of the model: the function from a trailer's features to its vectors and genres."""

import numpy as np

from workers.arrays import Array, Arrays
from workers.captions.model import Captioner
from workers.learning.audience.model import Audience
from workers.learning.features import Features
from workers.learning.frozen import Chain
from workers.learning.inputs import Inputs, Seen
from workers.learning.stored import Stored


class Recommender(Stored, frozen=True):
    """Ranks by the inner product of one trailer's query with the others' items."""

    query: Chain
    item: Chain

    def scores(self, seen: Seen, asking: Array, offered: Array) -> Array:
        return np.asarray(self.query(seen, asking) @ self.item(seen, offered).T)


class Similarity(Stored, frozen=True):
    inputs: Inputs
    members: list[tuple[Recommender, float]]  # each with the factor on its scores
    score_map: tuple[float, float]  # the slope and offset of a logistic curve

    def encode(self, features: Features) -> tuple[Array, Array]:
        seen, rows = self.inputs.see(features), np.arange(len(features))
        # The factor is split between the two, which are stored in half precision.
        queries = [each.query(seen, rows) * factor**0.5 for each, factor in self.members]
        items = [each.item(seen, rows) * factor**0.5 for each, factor in self.members]
        return np.hstack(queries), np.hstack(items)


class Genres(Stored, frozen=True):
    inputs: Inputs
    members: list[tuple[Chain, float]]  # each with its share
    thresholds: dict[str, float]  # by genre, in the order of the scores

    def score(self, features: Features) -> Array:
        seen, rows = self.inputs.see(features), np.arange(len(features))
        return np.asarray(sum(each(seen, rows) * share for each, share in self.members)).clip(0, 1)


class Learnt(Stored, frozen=True):
    """A part that is None is untrained: it goes by the joined features, or the text prompts."""

    similarity: Similarity | None = None
    genres: Genres | None = None
    audience: Audience | None = None
    captions: Captioner | None = None

    def vectors(self, features: Features) -> tuple[Array, Array]:
        """Their queries and their items."""
        if self.similarity:
            return self.similarity.encode(features)
        return (joined := features.joined()), joined

    @property
    def layout(self) -> Arrays:
        part = self.similarity or self.genres or (self.audience and self.audience.tower)
        return part.inputs.layout if part else {}
