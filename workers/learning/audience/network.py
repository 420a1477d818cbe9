"""The audience model in torch, from shots to chances."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, softplus

from workers.arrays import Array
from workers.learning.audience import traits
from workers.learning.audience.crowd import HABITS, Crowd
from workers.learning.audience.examples import Examples
from workers.learning.audience.reading import Reading
from workers.learning.audience.traits import Trait
from workers.learning.audience.turnout import Turnout
from workers.learning.frozen import Chain
from workers.learning.recipes.descent import device, freeze, tensor, weights_of

SIZE = 31  # and its appeal makes 32

_CHANNELS, _WIDTH = 16, 3
_FIRST_SPREAD = 0.02
_GENRES_HIDDEN = 0.5  # so that a film that comes without them does as well as its pictures allow
_SHOT_PENALTY, _GENRE_PENALTY = 10, 0.3


class FilmNetwork(nn.Module):
    """Convolves a trailer's shots, and joins that with its pooled features and its metadata."""

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.first = nn.Conv1d(reading.shots.shape[1], _CHANNELS, _WIDTH, padding="same")
        self.second = nn.Conv1d(_CHANNELS, _CHANNELS, _WIDTH, padding="same")
        # A mean over many shots varies little, and a penalty would shrink it away before it learnt.
        self.standardise = nn.BatchNorm1d(_CHANNELS, affine=False)
        self.from_shots = nn.Linear(_CHANNELS, SIZE)
        self.from_features = nn.Linear(reading.features.shape[1], SIZE)
        self.from_genres = nn.Parameter(torch.zeros(len(reading.genre_names), SIZE))
        for layer in (self.from_shots, self.from_features):
            nn.init.normal_(layer.weight, std=_FIRST_SPREAD)

    def forward(self, reading: Reading, rows: Tensor) -> Tensor:
        x, lengths = reading.shots[rows], reading.lengths[rows, None]
        is_shot = (torch.arange(x.shape[2], device=x.device) < lengths)[:, None]
        for convolution in (self.first, self.second):
            x = convolution(x).relu() * is_shot
        is_hidden = (torch.rand(len(rows), 1) < _GENRES_HIDDEN).to(x.device)
        genres = torch.where(is_hidden, reading.guessed_genres[rows], reading.genres[rows])
        vectors: Tensor = (
            self.from_shots(self.standardise(x.sum(dim=2) / lengths))
            + self.from_features(reading.features[rows])
            + genres @ self.from_genres
        )
        return vectors

    def penalty(self, on_features: Tensor) -> Tensor:
        return (
            (self.from_features.weight.square() @ on_features).sum()
            + _SHOT_PENALTY * self.from_shots.weight.square().sum()
            + _GENRE_PENALTY * self.from_genres.square().sum()
        )

    def over_shots(self) -> Chain:
        chain = Chain()
        for convolution in (self.first, self.second):
            kernel, bias = (weights_of(each) for each in convolution.parameters())
            chain = chain.then("windows").linear(kernel.reshape(-1, _CHANNELS), bias).then("relu")
        return chain.then("average") + freeze(nn.Sequential(self.standardise, self.from_shots))


class Merlin(nn.Module):
    def __init__(self, reading: Reading, turnout: Turnout, known: dict[str, Trait]) -> None:
        super().__init__()
        self._reading, self._traits = reading, known
        # With each film's own turnout given, the vectors learn whom it draws, not how many.
        self._base_logits = np.log(turnout.sizes.clip(1) / len(turnout.crowd))
        self._film_weights = turnout.sizes.clip(1) ** -0.5  # or a few hits would teach it all
        self.films = FilmNetwork(reading)
        self.habits = nn.Linear(len(HABITS), 1)
        nn.init.zeros_(self.habits.weight)
        self.group_weights = nn.Parameter(torch.zeros(1 + sum(t.size for t in known.values())))

    def loss(self, examples: Examples) -> Tensor:
        """The log loss of the sampled pairs. The sampling's odds stay out of the intercept."""
        history, positives, negatives = examples.history, examples.positives, examples.negatives
        named = history.films, positives.films, negatives
        rows, places = np.unique(np.concatenate(named), return_inverse=True)
        vectors = embedding(_places(places), self.films(self._reading, _places(rows)))
        # What all attended films share would only stand for popularity.
        attended_films = vectors[: -len(negatives)]
        vectors = vectors - attended_films.sum(dim=0) / max(len(attended_films), 1)
        earlier, later, others = torch.split(vectors, [len(each) for each in named])

        viewers = (_by_viewer(history) * tensor(examples.shares)[:, None]) @ earlier
        groups = _places(traits.groups(self._traits, examples.earlier))
        own = self.habits(tensor(examples.earlier.habits))[:, 0] + tensor(examples.oversampling)
        own = own + embedding(groups, self.group_weights[:, None]).sum(dim=(1, 2))

        whose = _by_viewer(positives).T
        attended = (whose @ viewers * later).sum(dim=1) + whose @ own
        attended = attended + tensor(self._base_logits[positives.films])
        missed = viewers @ others.T + own[:, None] + tensor(self._base_logits[negatives])
        weights = self._film_weights[positives.films]
        of_missed = tensor(examples.is_negative * self._film_weights[negatives])
        total = softplus(-attended) @ tensor(weights) + (softplus(missed) * of_missed).sum()
        return total.div(max(weights.sum(), 1))


def _by_viewer(crowd: Crowd) -> Tensor:
    """Sums by a product, since a GPU's scattered additions come out differently each time."""
    viewers = np.arange(len(crowd))
    return tensor(viewers[:, None] == crowd.spread(viewers))


def _places(array: Array) -> Tensor:
    return torch.as_tensor(array, dtype=torch.long).to(device())
