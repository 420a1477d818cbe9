import numpy as np
import pytest

from benchmarks import cinemas, generated
from workers.learning.audience import examples
from workers.learning.audience.turnout import Turnout

FILMS = 400


@pytest.fixture(params=["cinema", "back catalogue"])
def turnout(request, made):
    members, films, days = cinemas.Cinema.of(300).visits(made * 2, 40)
    if request.param == "back catalogue":
        days = 1000 + 10 * members + np.random.default_rng(0).random(len(days))
    turnout = Turnout(generated.crowd(members, films, days), FILMS)
    assert turnout.has_openings == (request.param == "cinema")
    return turnout


def draws(turnout, count):
    random, taught = np.random.default_rng(0), np.flatnonzero(turnout.sizes)[::2]
    return [examples.draw(turnout, turnout.crowd, taught, random) for _ in range(count)], taught


def rows(crowd, values):
    return np.split(values, crowd.starts[1:-1])


def test_an_example_knows_only_what_came_before(turnout):
    [drawn], taught = draws(turnout, 1)
    earlier, later = (rows(each, each.days) for each in (drawn.earlier, drawn.positives))
    both = [(a, b) for a, b in zip(earlier, later, strict=True) if len(a) and len(b)]
    assert len(both) > 100
    assert all(before.max() <= after.min() for before, after in both)
    histories = zip(*(rows(e, e.films) for e in (drawn.history, drawn.earlier)), strict=True)
    assert all(set(sample) <= set(whole) & set(taught) for sample, whole in histories)


def test_a_negative_is_a_film_that_the_viewer_never_saw_and_that_may_be_learnt_from(turnout):
    [drawn], taught = draws(turnout, 1)
    assert set(drawn.negatives) <= set(taught)
    for seen, is_negative in zip(
        rows(turnout.crowd, turnout.crowd.films), drawn.is_negative, strict=True
    ):
        assert set(seen).isdisjoint(drawn.negatives[is_negative])


def test_the_correction_undoes_the_sampling(turnout, monkeypatch):
    def odds():
        drawn, _ = draws(turnout, 10)
        corrected = sum(each.positives.counts @ np.exp(-each.oversampling) for each in drawn)
        return corrected / sum(each.is_negative.sum() for each in drawn)

    monkeypatch.setattr(examples, "_POSITIVES", FILMS)
    unsampled = odds()
    monkeypatch.setattr(examples, "_POSITIVES", 3)
    monkeypatch.setattr(examples, "_NEGATIVES", 40)
    assert odds() == pytest.approx(unsampled, rel=0.1)
