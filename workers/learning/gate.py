"""The gate: is a candidate better than what is served, on films that neither has seen?"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import softmax

from schemas.learning import Split, Verdict
from workers.arrays import Array
from workers.learning.audience.exam import Exam as AudienceExam
from workers.learning.audience.exam import Opinion, opinion_of
from workers.learning.audience.model import LEAST_VIEWERS, Attendance
from workers.learning.audience.turnout import Turnout
from workers.learning.bootstrap import SHUFFLES, decide, resampled
from workers.learning.catalogue import ENOUGH_FOR_GATE, LEAST_AT_GATE, Catalogue
from workers.learning.labelling import average_precisions
from workers.learning.learnt import Genres, Learnt
from workers.learning.ranking import Exam
from workers.models import prompts

_MOST_FILMS = 2000
_LEAST_COVERAGE = 0.5  # of the served model's, or of the raw features' if that is more


def judge_similarity(catalogue: Catalogue, candidate: Learnt, served: Learnt) -> Verdict:
    if catalogue.judge is None:
        return _unjudged(catalogue, "genres, viewings or marks")
    exam = Exam.of(catalogue, catalogue.judge, Split.GATE)
    asked, offered = (catalogue.features.take(rows) for rows in (exam.queries, exam.candidates))

    def ranking(model: Learnt) -> Array:
        queries, items = model.vectors(asked)[0], model.vectors(offered)[1]
        return np.asarray(_as_stored(queries) @ _as_stored(items).T)

    scores = {"candidate": ranking(candidate), "served": ranking(served), "raw": ranking(Learnt())}
    coverage = {name: exam.coverage(each) for name, each in scores.items()}
    popularity = catalogue.judge.popularity(exam.candidates)
    scores["popularity"] = np.tile(popularity, (len(exam.queries), 1))
    verdict = _ranked_verdict(scores, lambda each, draws: _means(exam.recalls(each), draws))
    if coverage["candidate"] < _LEAST_COVERAGE * max(coverage["served"], coverage["raw"]):
        verdict.passed = False
        verdict.reason = (
            f"it recommends only {coverage['candidate']:.0%} of the films, "
            f"where the served model recommends {coverage['served']:.0%}"
        )
    return Verdict(**verdict.model_dump(exclude={"coverage"}), coverage=coverage)


def judge_genres(catalogue: Catalogue, candidate: Learnt, served: Learnt) -> Verdict:
    labels = catalogue.own_genres
    if not catalogue.can_judge(labels.is_known):
        return _unjudged(catalogue, "genres")
    rows = catalogue.sample(Split.GATE, labels.is_known, _MOST_FILMS)
    features, truth = catalogue.features.take(rows), labels.truth[rows]

    def said(genres: Genres | None) -> Array:
        """A genre that the model does not know gets the same score for every film."""
        names = genres.thresholds if genres else prompts.GENRES
        scores = genres.score(features) if genres else softmax(features.prompts, axis=1)
        columns = dict(zip(map(str.casefold, names), scores.T, strict=True))
        return np.column_stack(
            [columns.get(n.casefold(), np.zeros(len(rows))) for n in labels.names]
        )

    scores = {"candidate": said(candidate.genres), "served": said(served.genres), "raw": said(None)}
    scores["popularity"] = np.zeros(truth.shape)
    return _ranked_verdict(scores, lambda each, draws: average_precisions(truth, each, draws))


def judge_audience(
    catalogue: Catalogue, turnout: Turnout, candidate: Learnt, served: Learnt
) -> Verdict:
    exam = AudienceExam.of(catalogue, turnout, Split.GATE)
    if len(exam.questions) < LEAST_AT_GATE:
        reason = (
            f"the gate needs {LEAST_AT_GATE} held-out films with {LEAST_VIEWERS} viewers each "
            f"(about {ENOUGH_FOR_GATE} such films in all), and has {len(exam.questions)}"
        )
        return Verdict(passed=False, reason=reason, films=len(exam.questions))
    if candidate.audience is None:
        reason = f"too few of the films that it may learn from have {LEAST_VIEWERS} viewers"
        return Verdict(passed=False, reason=reason, films=len(exam.questions))
    attendance, opinion = opinion_of(candidate, catalogue, turnout)
    untrained = Attendance.untrained(turnout.sizes, len(turnout.crowd))
    marks = {
        "candidate": exam.marks(attendance, opinion),
        "served": exam.marks(*opinion_of(served, catalogue, turnout)),
        "raw": exam.marks(*opinion_of(Learnt(), catalogue, turnout)),
        "popularity": exam.marks(untrained, lambda _: (np.zeros(turnout.rows), 0)),
        "chance": exam.marks(untrained.model_copy(update={"weights": {}}), opinion),
    }
    films, random = [each.film for each in exam.questions], np.random.default_rng(0)

    def dealt_out() -> Opinion:
        other = dict(zip(films, random.permutation(films), strict=True))
        return lambda film: opinion(other[film])

    dealt = [exam.marks(attendance, dealt_out()) for _ in range(SHUFFLES)]
    verdict = decide(
        {name: partial(_means, each.aucs) for name, each in marks.items()},
        [partial(_means, each.aucs) for each in dealt],
        len(films),
    )
    losses = {name: float(each.losses.mean()) for name, each in marks.items()}
    excess = _means(marks["candidate"].losses - marks["served"].losses, resampled(len(films)))
    if verdict.passed and np.percentile(excess, 2.5) > 0:
        verdict.passed = False
        verdict.reason = (
            f"its chances are less true, with a log loss of {losses['candidate']:.4f} "
            f"against the served {losses['served']:.4f}"
        )
    return Verdict(**verdict.model_dump(exclude={"log_loss"}), log_loss=losses)


def _ranked_verdict(scores: dict[str, Array], measure: Callable[[Array, Array], Array]) -> Verdict:
    """`scores` have a row for each film."""
    random, own = np.random.default_rng(0), scores["candidate"]
    yardsticks = scores | {"chance": random.random(own.shape)}
    return decide(
        {name: partial(measure, each) for name, each in yardsticks.items()},
        [partial(measure, random.permutation(own)) for _ in range(SHUFFLES)],
        len(own),
    )


def _means(by_film: Array, draws: Array) -> Array:
    return np.asarray(draws @ by_film / len(by_film))


def _unjudged(catalogue: Catalogue, wanted: str) -> Verdict:
    films = catalogue.count(Split.GATE, catalogue.own_genres.is_known)
    reason = (
        f"the gate needs your own {wanted} to tell {LEAST_AT_GATE} held-out films apart "
        f"(about {ENOUGH_FOR_GATE} labelled films in all), and has genres for {films}"
    )
    return Verdict(passed=False, reason=reason, films=films)


def _as_stored(vectors: Array) -> Array:
    return vectors.astype(np.float16).astype(np.float32)
