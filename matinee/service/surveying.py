"""A blind side-by-side of two versions' recommendations."""

from math import sqrt
from statistics import NormalDist

from matinee.service import browsing
from schemas.errors import BadInputError, NotFoundError
from schemas.records import storable
from schemas.surveys import Choice, Pick, Question, Tally
from storage import models, surveys
from storage.database import transaction
from storage.surveys import Pair
from tasks import serving

_PICKS = 5
_MOST_DRAWS = 100
_LONGEST_NAME = 200
_Z = NormalDist().inv_cdf(0.975)


def question(first: int, second: int, judge: str) -> Question | None:
    """The same one until it is answered. None if the versions agree on all that is drawn."""
    pair, judge = _pair(first, second), _name(judge)
    with transaction() as db:
        compared = [models.get(db, version) for version in pair]
    for model in compared:
        serving.fill(model)  # one that is not served lacks what was published since
    with transaction() as db:
        if not surveys.vectors_differ(db, pair):
            return None
        drawn = surveys.candidates(db, pair, judge, _MOST_DRAWS)
    return next(filter(None, (_ask(pair, judge, trailer_id) for trailer_id in drawn)), None)


def answer(question_id: int, choice: Choice, judge: str) -> None:
    """Only a question's first answer counts."""
    with transaction() as db:
        surveys.answer(db, question_id, choice, _name(judge))


def tallies() -> list[Tally]:
    with transaction() as db:
        return [_tally(pair, *counts) for pair, counts in surveys.counts(db).items()]


def wilson(wins: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share. It holds for few trials too, and near 0 or 1."""
    if not trials:
        return 0, 1
    middle = (wins + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(wins * (trials - wins) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(middle - reach, 0), min(middle + reach, 1)


def _ask(pair: Pair, judge: str, trailer_id: int) -> Question | None:
    try:
        lists = {version: _picks(trailer_id, version) for version in pair}
    except NotFoundError:  # it was taken down meanwhile
        return None
    if lists[pair.first] == lists[pair.second]:
        return None
    with transaction() as db:
        if not (asked := surveys.ask(db, pair, judge, trailer_id)):
            return None
    left = lists.pop(asked.left_version)
    [right] = lists.values()
    return Question(id=asked.id, trailer=asked.trailer, left=left, right=right)


def _picks(trailer_id: int, version: int) -> list[Pick]:
    matches = browsing.similar(str(trailer_id), _PICKS, version=version)
    return [Pick(id=match.id, title=match.title) for match in matches]


def _tally(pair: Pair, first_wins: int, second_wins: int, ties: int) -> Tally:
    decided = first_wins + second_wins
    low, high = wilson(first_wins, decided)
    if low > 0.5 or high < 0.5:
        verdict = f"Judges prefer version {pair.first if low > 0.5 else pair.second}."
    else:
        verdict = "Neither is clearly preferred yet."
    return Tally(
        **pair._asdict(),
        first_wins=first_wins,
        second_wins=second_wins,
        ties=ties,
        share=first_wins / decided if decided else 0.5,
        interval=(low, high),
        verdict=verdict,
    )


def _pair(first: int, second: int) -> Pair:
    if first == second:
        raise BadInputError(f"A survey compares two versions, but both are version {first}.")
    return Pair(*sorted((first, second)))


def _name(judge: str) -> str:
    if not 0 < len(name := storable(judge).strip()) <= _LONGEST_NAME:
        raise BadInputError(f"A judge needs a name, of at most {_LONGEST_NAME} characters.")
    return name
