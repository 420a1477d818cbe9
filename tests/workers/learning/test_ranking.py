import numpy as np

from benchmarks import generated
from schemas.learning import Source, Split
from workers.learning.ranking import Exam


def best_and_worst(catalogue):
    exam = Exam.of(catalogue, catalogue.judge, Split.GATE)
    return exam.recalls(1.0 * exam.is_relevant), exam.recalls(-1.0 * exam.is_relevant)


def test_a_bad_ranking_of_the_rarer_kind_scores_badly(made):
    catalogue = generated.catalogue(made, viewings=True)
    catalogue.is_video[:20] = False
    best, worst = best_and_worst(catalogue)
    assert len(best) == 20
    assert (best.min(), worst.max()) == (1, 0)


def test_marks_ask_for_good_above_bad_and_not_for_what_editors_were_shown(made):
    marks = [(film, film - step, step == 1) for film in range(2, len(made)) for step in (1, 2)]
    catalogue = generated.catalogue(made, marks=marks)
    assert catalogue.judge.source is Source.MARKS
    exam = Exam.of(catalogue, catalogue.judge, Split.GATE)
    shown = exam.is_judged + np.random.default_rng(0).random(exam.is_judged.shape)
    assert exam.recall(shown) < 0.7
    assert exam.recall(np.where(exam.is_judged, exam.is_relevant, 9.0)) == 1
