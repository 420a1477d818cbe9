import pytest
from sqlalchemy import text

from storage import models, trainings
from storage.database import transaction
from storage.leases import ClaimLostError
from tests.storage.driving import do


@pytest.fixture
def edition(empty_servers):
    return do(models.untrained, {"objects": "1"}).edition_id


def test_asking_twice_queues_one_training_and_only_one_runs(edition):
    first = do(trainings.request, edition)
    assert do(trainings.request, edition) == first
    second = do(trainings.request, edition, compare=True)
    run = do(trainings.claim)
    assert (run.id, run.compare) == (first, False)
    assert (do(trainings.can_start), do(trainings.claim)) == (False, None)

    do(trainings.finish, run, "done", promoted=False, labels={1, 2})
    assert do(trainings.can_start)
    assert do(trainings.claim).id == second
    assert do(trainings.last_labels) == {1, 2}


def test_a_worker_that_outlives_its_lease_can_write_nothing(edition):
    do(trainings.request, edition)
    run = do(trainings.claim)
    do(trainings.expire_lease)
    assert do(trainings.latest).state == "running"
    with transaction() as db:
        db.execute(text("UPDATE trainings SET lease_until = now() - interval '1 s'"))
    do(trainings.expire_lease)
    with pytest.raises(ClaimLostError):
        do(trainings.finish, run, "done", promoted=True, labels=[])
    assert do(trainings.latest).state == "failed"


def test_a_training_that_is_handed_back_goes_on_under_a_new_token(edition):
    do(trainings.request, edition)
    run = do(trainings.claim)
    do(trainings.hand_back, run)
    again = do(trainings.claim)
    assert again.id == run.id
    with pytest.raises(ClaimLostError):
        do(trainings.note, run, progress=0.5)
