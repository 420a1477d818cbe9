from dataclasses import replace

import numpy as np

from benchmarks import generated
from schemas.learning import Source


def test_too_few_films_are_counted(made):
    assert "there are 19" in generated.catalogue(made[:19]).shortfall()
    assert "there are 0" in generated.catalogue([]).shortfall()


def test_genres_that_differ_only_in_case_are_one(made):
    spellings = [["Sci-Fi"], ["sci-fi", "Noir"], ["Sci-Fi"]]
    films = [replace(film, genres=genres) for film, genres in zip(made, spellings, strict=False)]
    labels = generated.catalogue(films).own_genres
    assert (labels.names, labels.truth.sum(axis=0).tolist()) == (["Noir", "Sci-Fi"], [1, 3])


def test_viewings_judge_before_marks_and_marks_before_genres(made):
    marks = [(film, film - step, step == 1) for film in range(2, len(made)) for step in (1, 2)]
    only_good = [mark for mark in marks if mark[2]]
    seen_by_all = [replace(each, fans=np.arange(9)) for each in made]

    def sources(films=made, **labels):
        catalogue = generated.catalogue(films, **labels)
        return catalogue.teacher.sources, catalogue.judge and catalogue.judge.source

    assert sources() == ([Source.GENRES], Source.GENRES)
    assert sources(marks=marks[:5]) == ([Source.GENRES, Source.MARKS], Source.GENRES)
    assert sources(marks=marks) == ([Source.GENRES, Source.MARKS], Source.MARKS)
    assert sources(viewings=True, marks=marks) == ([Source.VIEWINGS, Source.MARKS], Source.VIEWINGS)
    assert sources(marks=only_good) == ([Source.GENRES, Source.MARKS], Source.GENRES)
    assert sources(seen_by_all, viewings=True) == ([Source.GENRES], Source.GENRES)
    assert sources(made[:50]) == ([Source.GENRES], None)
    assert sources([replace(each, genres=[]) for each in made]) == ([Source.PROMPTS], None)


def test_an_editors_mark_outweighs_what_films_share(made):
    same = [replace(each, genres=["Noir"]) for each in made[:30]]
    teacher = generated.catalogue(same, marks=[(0, 2, False)]).teacher
    assert teacher.affinity(np.array([2]), np.array([0, 1])).tolist() == [[-1, 1]]
