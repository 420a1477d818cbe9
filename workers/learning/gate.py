"""The gate: is a candidate better than what is served, on films that neither has seen?"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from schemas.learning import Split, Verdict
from workers.arrays import Array
from workers.learning.catalogue import LEAST_AT_GATE, Catalogue
from workers.learning.labelling import average_precisions
from workers.learning.learnt import Genres, Learnt
from workers.learning.ranking import Exam
from workers.models import prompts

_DRAWS = 1000
_MOST_FILMS = 2000
_LEAST_COVERAGE = 0.5  # of the served model's, or of the raw features' if that is more
_SHUFFLES = 3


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
    verdict = _verdict(scores, lambda each, draws: draws @ exam.recalls(each) / len(each))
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
    return _verdict(scores, lambda each, draws: average_precisions(truth, each, draws))


def _verdict(scores: dict[str, Array], measure: Callable[[Array, Array], Array]) -> Verdict:
    """`measure` gives a figure for each row of draws: how often each film counts."""
    random, films = np.random.default_rng(0), len(scores["candidate"])
    once, draws = np.ones((1, films)), random.multinomial(films, np.full(films, 1 / films), _DRAWS)
    yardsticks = scores | {"chance": random.random(scores["candidate"].shape)}
    figures = {name: float(measure(each, once)[0]) for name, each in yardsticks.items()}
    drawn = measure(scores["candidate"], draws)
    low, high = np.percentile(drawn - measure(scores["served"], draws), [2.5, 97.5])
    # Its answers, dealt out to the wrong films, keep whatever it gains from popularity alone.
    dealt = [measure(random.permutation(scores["candidate"]), draws) for _ in range(_SHUFFLES)]
    is_blind = np.percentile(drawn - np.mean(dealt, axis=0), 2.5) <= 0
    against = f"{figures['candidate']:.3f} against the served {figures['served']:.3f}"
    if high < 0:
        reason = f"it is worse, at {against}"
    elif low <= 0:
        reason = f"it is not clearly better, at {against}"
    elif is_blind:
        reason = "its answers for one film fit any other film about as well"
    else:
        reason = f"it scores {against}"
    passed = low > 0 and not is_blind
    return Verdict(passed=passed, reason=reason, films=films, scores=figures, gain=(low, high))


def _unjudged(catalogue: Catalogue, wanted: str) -> Verdict:
    films = catalogue.count(Split.GATE, catalogue.own_genres.is_known)
    reason = (
        f"the gate needs your own {wanted} to tell {LEAST_AT_GATE} held-out films apart "
        f"(about {12 * LEAST_AT_GATE} labelled films in all), and has genres for {films}"
    )
    return Verdict(passed=False, reason=reason, films=films)


def _as_stored(vectors: Array) -> Array:
    return vectors.astype(np.float16).astype(np.float32)
