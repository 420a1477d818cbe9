from dataclasses import replace

import numpy as np
import pytest

from benchmarks import generated
from schemas.findings import Kind
from schemas.learning import Report, Source, Split
from workers.learning import contests, cycle
from workers.learning.catalogue import Catalogue, Entry
from workers.learning.features import Features
from workers.learning.learnt import Learnt


def quickly(first, catalogue, served=None, **options):
    """With only the linear recipes, whatever the catalogue's labels."""
    earlier = first.report.model_copy(deep=True)
    earlier.compared_on = len(catalogue.films)
    earlier.inputs = options.pop("inputs", earlier.inputs)
    earlier.similarity.winners, earlier.genres.winners = ["ridge"], ["logistic"]
    earlier.similarity.sources = catalogue.teacher.sources
    earlier.genres.sources = [catalogue.genres.source]
    return cycle.train(catalogue, served or Learnt(), earlier=earlier, **options)


def with_a_video_and_a_still_each(films):
    splits = [*[Split.TRAINING] * 4, Split.VALIDATION, Split.GATE]
    entries = [
        Entry(n, kind, splits[n % 6], each.genres) for n, each in enumerate(films) for kind in Kind
    ]
    return Catalogue(Features.of([each.portrait for each in films for _ in Kind]), entries)


def test_every_network_learns_and_is_reported(first):
    similarity, genres = first.report.similarity, first.report.genres
    assert first.report.compared
    raw = similarity.validation["raw pictures"]["recall"]
    for name in contests.recommenders([]):
        assert similarity.validation[name]["recall"] > raw + 0.1, name
    for name in ("deep network", "autoencoder", "double autoencoder"):
        measures = similarity.validation[name]
        assert 0 < measures["mse"] < measures["mae"] < 0.05
        assert measures["precision_at_10"] > 0.6
    for name in contests.CLASSIFIERS:
        assert genres.validation[name].keys() == {
            "accuracy",
            "precision",
            "recall",
            "average_precision",
        }
        assert genres.validation[name]["average_precision"] > 0.6, name  # chance is 0.4
    assert (similarity.gate.passed, genres.gate.passed) == (True, True)
    assert similarity.gate.scores.keys() == {"candidate", "served", "raw", "popularity", "chance"}
    assert list(first.report.thresholds) == generated.GENRES


def test_retraining_the_winners_on_the_same_data_gives_the_same_model(first, made):
    again = cycle.train(generated.catalogue(made), first.learnt, earlier=first.report)
    assert not again.report.compared
    assert again.report.similarity.validation.keys() == {*first.report.similarity.winners, "fused"}
    assert again.learnt.to_bytes() == first.learnt.to_bytes()
    assert not again.has_passed
    assert "not clearly better" in again.reason


def test_a_trailers_vectors_depend_on_it_alone_and_survive_being_stored(first):
    features = Features.of([each.portrait for each in generated.films(5, shots=2, seed=1)])
    stored = Learnt.from_bytes(first.learnt.to_bytes())
    alone = features.take(np.array([3]))
    for whole, single in zip(first.learnt.vectors(features), stored.vectors(alone), strict=True):
        assert whole.shape[1] <= contests.MOST_DIMENSIONS
        assert single[0] == pytest.approx(whole[3], abs=1e-3)
    scores = first.learnt.genres.score(features)
    assert stored.genres.score(alone)[0] == pytest.approx(scores[3], abs=1e-4)


@pytest.mark.parametrize("seed", range(2))
def test_shuffled_labels_never_pass_even_against_the_untrained_model(first, made, seed):
    donors = map(np.random.default_rng(seed).permutation, (made, made))
    shuffled = [
        replace(m, genres=a.genres, fans=b.fans) for m, a, b in zip(made, *donors, strict=True)
    ]
    assert not quickly(first, generated.catalogue(shuffled, viewings=bool(seed % 2))).has_passed


def test_a_model_taught_wrongly_is_refused_as_worse(first, made):
    wrong = [
        m if n % 10 == 9 else replace(m, genres=made[n - 1].genres) for n, m in enumerate(made)
    ]
    candidate = quickly(first, generated.catalogue(wrong), first.learnt)
    assert not candidate.has_passed
    assert "The genre classifier was refused: it is worse" in candidate.reason


def test_a_refused_part_carries_the_served_one_forward(first, made):
    served = Learnt(genres=quickly(first, generated.catalogue(made)).learnt.genres)
    candidate = quickly(first, generated.catalogue(made, viewings=True), served)
    assert candidate.report.similarity.sources == [Source.VIEWINGS]
    assert [part.gate.passed for part in candidate.report.parts.values()] == [True, False, True]
    assert candidate.learnt.similarity is not None
    assert candidate.learnt.genres is served.genres


def test_without_labels_a_candidate_is_built_but_its_own_guesses_are_not_its_test(made):
    unlabelled = with_a_video_and_a_still_each([replace(each, genres=[]) for each in made[:20]])
    assert unlabelled.shortfall() is None
    candidate = cycle.train(unlabelled, Learnt())
    assert candidate.report.genres.sources == [Source.PROMPTS]
    assert not candidate.has_passed
    assert "needs your own genres" in candidate.reason
    assert np.isfinite(candidate.learnt.vectors(unlabelled.features)).all()


def test_the_gate_films_labels_never_reach_the_candidate(first, made):
    changed = [made[0] if n % 10 == 9 else each for n, each in enumerate(made)]
    changed = [replace(c, portrait=m.portrait) for c, m in zip(changed, made, strict=True)]
    plain, other = (
        quickly(first, generated.catalogue(films, viewings=True, marks=marks), Learnt())
        for films, marks in ((made, [(0, 1, True)]), (changed, [(0, 1, True), (9, 2, True)]))
    )
    assert plain.report.genres.validation == other.report.genres.validation
    assert plain.report.similarity.validation == other.report.similarity.validation


@pytest.mark.parametrize("told", ["year", "synopsis"])
def test_what_only_the_metadata_shows_is_learnt(first, made, told):
    words = ["pirates", "robots", "ghosts", "lawyers"]
    said = {"year": [1950, 1970, 1990, 2010], "synopsis": [f"A tale of {each}" for each in words]}
    groups = np.random.default_rng(0).integers(4, size=len(made))
    films = [
        generated.Film(replace(each.portrait, **{told: said[told][group]}), [words[group]], None)
        for each, group in zip(made, groups, strict=True)
    ]
    report = quickly(first, generated.catalogue(films), inputs=["pictures", told]).report
    assert not report.compared
    assert min(part.gate.scores["candidate"] for part in report.parts.values()) > 0.9


def test_a_catalogue_of_stills_and_videos_with_several_trailers_a_film_trains(first, made):
    candidate = quickly(first, with_a_video_and_a_still_each(made))
    assert sum(candidate.report.films.values()) == len(made)
    assert candidate.report.similarity.gate.passed


@pytest.mark.parametrize(
    "relabel",
    [
        lambda number, film: replace(film, genres=["Noir"]),
        lambda number, film: replace(film, genres=[f"Genre {number}"]),
        # Only with a validation film's are there enough years to use.
        lambda number, film: replace(
            film, portrait=replace(film.portrait, year=1990 + number if number < 11 else None)
        ),
    ],
    ids=["one genre", "no genre shared", "barely enough years"],
)
def test_a_tiny_catalogue_that_has_doubled_tries_every_recipe_on_awkward_labels(
    first, made, relabel
):
    catalogue = generated.catalogue([relabel(*each) for each in enumerate(made[:20])])
    earlier = first.report.model_copy(update={"compared_on": 10})
    candidate = cycle.train(catalogue, Learnt(), earlier=earlier)
    assert candidate.report.compared
    assert np.isfinite(candidate.learnt.vectors(catalogue.features)).all()
    assert np.isfinite(candidate.learnt.genres.score(catalogue.features)).all()
    assert Report.model_validate_json(candidate.report.model_dump_json()) == candidate.report
