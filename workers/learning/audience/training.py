"""Training the audience model."""

import numpy as np
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from schemas.learning import Split
from workers.arrays import Array
from workers.learning.audience import calibration, examples, traits
from workers.learning.audience.exam import Exam, by_vectors
from workers.learning.audience.model import Attendance, Audience, Tower
from workers.learning.audience.network import SIZE, FilmNetwork, Merlin
from workers.learning.audience.reading import Reading
from workers.learning.audience.turnout import Turnout
from workers.learning.inputs import View
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import BATCH, descend, freeze, tensor, weights_of

NAME = "Merlin"

_RATE, _FORGETTING = 2e-2, 0.05
_LEAST_TO_TEACH = 3  # for a film to say whom it draws
_PENALTIES = {View.PICTURES: 1, View.YEAR: 0.1, View.SYNOPSIS: 1}
_APPEAL_PENALTIES = {View.PICTURES: 30, View.YEAR: 10, View.SYNOPSIS: 10}
_TASTE_PENALTY = 30
_MOST_FOR_APPEAL = 10_000
_LEAST_IN_A_ROUND = 16 * BATCH


def train(lesson: Lesson, turnout: Turnout, exam: Exam) -> Audience:
    """`exam` is of the validation films."""
    random, reading, sizes = lesson.reseed(NAME), Reading.of(lesson), turnout.sizes
    crowd = turnout.without(lesson.catalogue.rows(Split.VALIDATION, Split.GATE))
    taught, known = lesson.rows[sizes[lesson.rows] >= _LEAST_TO_TEACH], traits.fit(crowd)
    merlin, genres = Merlin(reading, turnout, known), lesson.catalogue.features.genres
    # The mean of the last steps is much steadier than any one of them.
    steady = AveragedModel(merlin.films, avg_fn=lambda mean, last, _: mean.lerp(last, _FORGETTING))
    penalties = tensor(lesson.seen.by_column(_PENALTIES))

    def loss(viewers: Array) -> Tensor:
        steady.update_parameters(merlin.films)
        drawn = examples.draw(turnout, crowd.take(viewers), taught, random)
        return merlin.loss(drawn) + merlin.films.penalty(penalties) / len(taught)

    def frozen() -> tuple[Tower, Array]:
        assert isinstance(steady.module, FilmNetwork)
        tower = _tower(lesson, reading, steady.module)
        tastes = tower.tastes(lesson.seen, genres)
        centre = np.average(tastes[taught], axis=0, weights=sizes[taught]).astype(np.float32)
        centred = tower.from_features.linear(np.eye(SIZE), -centre)
        return tower.model_copy(update={"from_features": centred}), tastes - centre

    def attendance(vectors: Array) -> Attendance:
        groups = weights_of(merlin.group_weights)
        learnt = Attendance(weights={}, intercept=0, traits=known, group_weights=groups)
        return calibration.calibrated(learnt, exam, by_vectors(vectors), sizes)

    def score() -> float:
        """Each film's true turnout stands in for its appeal, so that only the tastes count."""
        vectors = np.column_stack([frozen()[1], np.log(sizes.clip(1), dtype=np.float32)])
        return -float(exam.marks(attendance(vectors), by_vectors(vectors)).losses.mean())

    networks = nn.ModuleList([merlin, steady.requires_grad_(False)])
    # A viewer has many moments, so a few viewers can fill a round.
    viewers = np.flatnonzero(crowd.counts)
    viewers = np.resize(viewers, max(len(viewers), _LEAST_IN_A_ROUND))
    descend(lesson, NAME, networks, viewers, loss, score, _RATE)
    tower, tastes = frozen()
    rows = lesson.final().rows
    rows = random.permutation(rows[sizes[rows] > 0])[:_MOST_FOR_APPEAL]
    inputs = np.hstack([lesson.seen.matrix, tastes])
    on_inputs = np.append(lesson.seen.by_column(_APPEAL_PENALTIES), [_TASTE_PENALTY] * SIZE)
    appeal = calibration.appeal(inputs[rows], sizes[rows], on_inputs)
    return Audience(
        tower=tower.model_copy(update={"appeal": appeal}),
        attendance=attendance(np.hstack([tastes, appeal.run(inputs)])),
    )


def _tower(lesson: Lesson, reading: Reading, network: FilmNetwork) -> Tower:
    return Tower(
        inputs=lesson.inputs,
        from_shots=reading.shorten + network.over_shots(),
        from_features=freeze(network.from_features),
        genres=reading.genre_names,
        guess_genres=reading.guess_genres,
        from_genres=weights_of(network.from_genres).T,
    )
