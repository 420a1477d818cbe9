"""The captioner as it is trained, in torch. `model.py` runs the same steps in numpy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from workers.arrays import Array
from workers.captions.model import Captioner
from workers.learning.frozen import Chain
from workers.learning.recipes.descent import freeze, weights_of

_WIDTH, _STATE, _ATTENTION = 128, 192, 64
_DROPOUT = 0.2


class Decoder(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, vocabulary: Sequence[str], sample: Array) -> None:
        """`sample` is some grids, by which features are centred and scaled."""
        super().__init__()
        _, rows, columns, features = sample.shape
        cells = torch.as_tensor(sample, dtype=torch.float32).flatten(0, 2)
        spread = cells.std(dim=0)
        self.register_buffer("mean", cells.mean(dim=0))
        self.register_buffer("scale", 1 / (spread + spread.median() + 1e-6))  # some never fire
        self.vocabulary = tuple(vocabulary)
        self.embeddings = nn.Parameter(torch.randn(len(vocabulary), _WIDTH) * _WIDTH**-0.5)
        self.places = nn.Parameter(_waves(rows, columns))
        self.see = nn.Sequential(nn.Linear(features, _WIDTH), nn.ReLU())
        self.begin = nn.Linear(_WIDTH, 2 * _STATE)
        self.key = nn.Linear(_WIDTH, _ATTENTION)
        self.query = nn.Linear(_STATE + _WIDTH, _ATTENTION)
        self.energy = nn.Linear(_ATTENTION, 1)
        self.lstm = nn.LSTMCell(2 * _WIDTH, _STATE)
        self.say = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(_STATE + _WIDTH, _WIDTH))
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, grids: Tensor, words: Tensor) -> Tensor:
        """The logits of the word after each of `words`."""
        seen = self.dropout(self.see((grids.flatten(1, 2) - self.mean) * self.scale))
        cells = seen + self.places
        keys = self.key(cells)
        hidden, memory = self.begin(seen.mean(dim=1)).tanh().chunk(2, dim=1)
        steps = []
        for embedded in nn.functional.embedding(words, self.embeddings).unbind(dim=1):
            queries = self.query(torch.cat([hidden, embedded], dim=1))
            attention = self.energy((keys + queries[:, None]).tanh()).softmax(dim=1)
            context = (attention.mT @ cells)[:, 0]
            hidden, memory = self.lstm(torch.cat([embedded, context], dim=1), (hidden, memory))
            steps.append(torch.cat([hidden, context], dim=1))
        logits: Tensor = self.say(torch.stack(steps, dim=1)) @ self.embeddings.T
        return logits

    def frozen(self) -> Captioner:
        mean, scale, lstm = weights_of(self.mean), weights_of(self.scale), self.lstm
        return Captioner(
            vocabulary=self.vocabulary,
            embeddings=weights_of(self.embeddings).T,
            places=weights_of(self.places).T,
            see=Chain()
            .linear(np.diag(scale), -mean * scale)
            .linear(*freeze(self.see[0]).layers[0].weights)
            .then("relu"),
            begin=freeze(self.begin),
            key=freeze(self.key),
            query=freeze(self.query),
            energy=freeze(self.energy),
            gates=Chain().linear(
                weights_of(torch.hstack([lstm.weight_ih, lstm.weight_hh])),
                weights_of(lstm.bias_ih + lstm.bias_hh),
            ),
            say=freeze(self.say),
        )


def _waves(rows: int, columns: int) -> Tensor:
    """A code for each cell that is like its neighbours', so that "left" is soon learnt."""
    where = torch.cartesian_prod(torch.linspace(-1, 1, rows), torch.linspace(-1, 1, columns))
    return torch.sin(where @ torch.randn(2, _WIDTH)) / 2
