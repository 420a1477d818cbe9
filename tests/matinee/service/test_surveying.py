import pytest
from sqlalchemy import text

from benchmarks import generated, stocking
from matinee.service import browsing, removing, surveying
from schemas.errors import BadInputError, NotFoundError
from storage import models, pointer
from tasks import serving
from tests.storage.driving import do


def run(statement):
    do(lambda db: db.execute(text(statement)))


@pytest.fixture
def ids(empty_servers):
    """Version 1 ranks the other way round from version 0. Version 2 is the same as version 0."""
    do(pointer.want, served := do(models.untrained, {"actions": "1"}))
    stocked = do(stocking.stock, list(generated.films(8)))
    for model in (served, *(do(models.create, served.edition_id) for _ in range(2))):
        serving.fill(model)
    run("UPDATE vectors SET query = query - query - query WHERE version = 1")
    return stocked


def side_of(version, question):
    wanted = [each.id for each in browsing.similar(str(question.trailer.id), 5, version=version)]
    [side] = [s for s in ("left", "right") if [pick.id for pick in getattr(question, s)] == wanted]
    return side


def test_each_judge_sees_each_trailer_once_on_either_side_and_votes_reach_their_version(ids):
    sides = set()
    for judge in ("ann", "bo", "cy"):
        judged = []
        while question := surveying.question(1, 0, judge):
            sides.add(side := side_of(1, question))
            surveying.answer(question.id, side, judge)
            judged.append(question.trailer.id)
        assert sorted(judged) == ids
    assert sides == {"left", "right"}
    [tally] = surveying.tallies()
    assert (tally.first, tally.first_wins, tally.second_wins, tally.share) == (0, 0, 24, 0)
    assert tally.verdict == "Judges prefer version 1."


def test_a_question_stays_until_its_own_judge_answers_and_counts_once(ids):
    question = surveying.question(0, 1, "ann")
    assert all(surveying.question(1, 0, "ann") == question for _ in range(5))
    for question_id in (question.id, 2**63 - 1):
        with pytest.raises(NotFoundError):
            surveying.answer(question_id, "left", "bo")
    assert surveying.tallies() == []
    surveying.answer(question.id, "tie", "ann")
    surveying.answer(question.id, "left", "ann")
    [tally] = surveying.tallies()
    assert (tally.first_wins, tally.second_wins, tally.ties, tally.interval) == (0, 0, 1, (0, 1))


def test_versions_that_agree_give_no_question(ids):
    assert surveying.question(0, 2, "ann") is None
    run("UPDATE vectors SET query = query + query WHERE version = 2")
    assert surveying.question(0, 2, "ann") is None


def test_a_tally_outlives_a_takedown_and_a_version(ids):
    question = surveying.question(0, 1, "ann")
    surveying.answer(question.id, side_of(0, question), "ann")
    removing.remove([str(question.trailer.id)])
    assert surveying.question(0, 1, "ann").trailer != question.trailer
    run("DROP TABLE vectors_1; DELETE FROM models WHERE version = 1")
    assert [each.first_wins for each in surveying.tallies()] == [1]
    with pytest.raises(NotFoundError, match="no version 1"):
        surveying.question(0, 1, "ann")


def test_wilson_interval():
    assert surveying.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert surveying.wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_bad_input_is_named():
    with pytest.raises(BadInputError, match="both are version 1"):
        surveying.question(1, 1, "ann")
    with pytest.raises(BadInputError, match="needs a name"):
        surveying.question(0, 1, " ")
