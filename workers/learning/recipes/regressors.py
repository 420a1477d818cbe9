"""Three recommenders that learn each trailer's vector of similarities to the anchors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from schemas.learning import Split
from workers.arrays import Array
from workers.learning.algebra import ridge
from workers.learning.frozen import Chain
from workers.learning.learnt import Recommender
from workers.learning.lesson import Lesson
from workers.learning.recipes import embedding
from workers.learning.recipes.descent import descend, freeze, tensor

_WIDE, _CODE, _LAST = 128, 32, 63
_MOST_CHECKED = 500
_TOP = 10
_RATE, _MOST_ROUNDS = 3e-3, 15  # their error goes on falling long after their rankings settle
_ITEM_PENALTY = 1e-2


class _Target:
    """The similarity vectors. They are worked out a batch at a time, so nothing is N x N."""

    def __init__(self, lesson: Lesson) -> None:
        trained = lesson.shared(embedding.train)
        self.embed = trained.embed
        self.embeddings = self.embed(lesson.seen, np.arange(len(lesson.seen.matrix)))
        self.similarities = trained.similarities(self.embeddings[lesson.anchors])
        among_anchors = self.of(lesson.anchors)
        self.mean = among_anchors.mean(axis=0)
        self.spread = float(np.std(among_anchors - self.mean)) or 1.0
        self.checked = lesson.catalogue.rows(Split.VALIDATION)[:_MOST_CHECKED]

    def of(self, rows: Array) -> Array:
        return self.similarities.run(self.embeddings[rows])

    def standardised(self, rows: Array) -> Array:
        return np.asarray((self.of(rows) - self.mean) / self.spread)


@dataclass(frozen=True)
class Regressor:
    recommender: Recommender
    measures: dict[str, float]  # of the validation trailers' similarity vectors
    decoder: nn.Module


def deep(lesson: Lesson) -> Regressor:
    """Regresses the similarities from the embedding."""
    target = lesson.shared(_Target)
    lesson.reseed("deep network")
    encoder = nn.Sequential(_stack(embedding.SIZE, 2 * _WIDE, _WIDE), nn.ReLU())
    return _from_embedding(lesson, "deep network", encoder, _stack(_WIDE, _LAST, len(target.mean)))


def autoencoder(lesson: Lesson) -> Regressor:
    """Squeezes the similarities through a short code."""
    target = lesson.shared(_Target)
    lesson.reseed("autoencoder")
    count = len(target.mean)
    encoder, decoder = _stack(count, _WIDE, _CODE), _stack(_CODE, _LAST, count)
    # So many inputs move together that at full size, each of Adam's steps would overshoot.
    damping = 4 / count**0.5

    def frozen() -> Chain:
        first, *rest = freeze(encoder).layers
        matrix = first.weights[0] * damping / target.spread
        centring = target.similarities.linear(matrix, first.weights[1] - target.mean @ matrix)
        return centring + Chain(layers=rest)

    def read(rows: Array) -> Array:
        return np.asarray(target.standardised(rows) * damping)

    return _regress(lesson, "autoencoder", encoder, decoder, read, frozen)


def double_autoencoder(lesson: Lesson) -> Regressor:
    """A new encoder, from the embedding, in front of the autoencoder's decoder."""
    decoder = lesson.shared(autoencoder).decoder.requires_grad_(False)
    lesson.reseed("double autoencoder")
    encoder = _stack(embedding.SIZE, 2 * _WIDE, _CODE)
    return _from_embedding(lesson, "double autoencoder", encoder, decoder)


def _stack(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _from_embedding(lesson: Lesson, name: str, encoder: nn.Module, decoder: nn.Module) -> Regressor:
    read = lesson.shared(_Target).embeddings.__getitem__
    return _regress(lesson, name, encoder, decoder, read, lambda: freeze(encoder))


def _regress(
    lesson: Lesson,
    name: str,
    encoder: nn.Module,
    decoder: nn.Module,
    read: Callable[[Array], Array],
    frozen_encoder: Callable[[], Chain],
) -> Regressor:
    target, network = lesson.shared(_Target), nn.Sequential(encoder, decoder)
    expected = target.of(target.checked)

    def loss(rows: Array) -> Tensor:
        return mse_loss(network(tensor(read(rows))), tensor(target.standardised(rows)))

    def predicted() -> Array:
        outputs = (frozen_encoder() + freeze(decoder)).run(target.embeddings[target.checked])
        return np.asarray(outputs * target.spread + target.mean)

    def score() -> float:
        return -float(np.square(predicted() - expected).mean())

    descend(lesson, name, network, lesson.rows, loss, score, _RATE, _MOST_ROUNDS)
    *hidden, last = freeze(decoder).layers
    body = target.embed + frozen_encoder() + Chain(layers=hidden)
    matrix, offset = last.weights
    outputs = np.column_stack([matrix.T * target.spread, offset * target.spread + target.mean])
    return Regressor(_recommender(lesson, body, outputs), _measures(predicted(), expected), decoder)


def _recommender(lesson: Lesson, body: Chain, outputs: Array) -> Recommender:
    """The query is the last hidden layer. The item is a fit to each anchor's output weights."""
    item = body.then("with_norm")
    hidden = item(lesson.seen, lesson.anchors)
    penalties = _ITEM_PENALTY * hidden.var(axis=0).mean() * np.ones(hidden.shape[1]) + 1e-6
    fitted = ridge(hidden.astype(float), outputs, np.ones(len(hidden)))(penalties)
    return Recommender(query=body.with_one(_LAST), item=item.linear(*fitted))


def _measures(predicted: Array, expected: Array) -> dict[str, float]:
    ours, true = (np.argsort(-each, axis=1)[:, :_TOP] for each in (predicted, expected))
    return {
        "mse": float(np.square(predicted - expected).mean()),
        "mae": float(np.abs(predicted - expected).mean()),
        "precision_at_10": float((ours[:, :, None] == true[:, None]).any(axis=2).mean()),
    }
