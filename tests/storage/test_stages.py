from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from schemas.pipeline import Priority, Step
from storage import admission, plans, stages, trailers
from storage.database import transaction
from storage.leases import ClaimLostError
from tasks.pipeline import ANALYSERS, PIPELINE
from tests.storage.driving import admit, complete, do, pass_time, record, states


def claim_fetch(trailer_id):
    admit(10)
    return do(stages.claim, trailer_id, "fetch", "task")


def test_a_doubled_message_gets_no_claim(new_trailer):
    trailer_id = new_trailer()
    assert claim_fetch(trailer_id).attempt == 1
    assert claim_fetch(trailer_id) is None
    assert record(trailer_id).state == "running"


def test_a_stage_cannot_be_claimed_before_its_turn(new_trailer):
    trailer_id = new_trailer()
    assert do(stages.claim, trailer_id, "fetch") is None
    claim_fetch(trailer_id)
    assert do(stages.claim, trailer_id, "decode") is None


@pytest.mark.parametrize("round_", range(5))
def test_exactly_one_of_the_analysers_that_finish_together_triggers_publish(new_trailer, round_):
    trailer_id = new_trailer()
    complete(trailer_id, "fetch", "decode")
    claims = [do(stages.claim, trailer_id, name) for name in ANALYSERS]
    together = Barrier(len(claims))

    def finish(claim):
        with transaction() as db:
            together.wait()
            return stages.finish(db, claim, "1")

    with ThreadPoolExecutor(len(claims)) as pool:
        unblocked = list(pool.map(finish, claims))
    assert [step for step in unblocked if step is not None] == [Step.PUBLISH]
    complete(trailer_id, "publish")
    assert record(trailer_id).state == "done"


def test_a_worker_that_outlives_its_lease_cannot_commit(new_trailer):
    trailer_id = new_trailer()
    frozen = claim_fetch(trailer_id)
    pass_time(60)
    do(stages.expire_leases)
    pass_time(60)
    successor = claim_fetch(trailer_id)

    with pytest.raises(ClaimLostError):
        do(stages.renew, frozen)
    with pytest.raises(ClaimLostError):
        do(stages.finish, frozen)
    assert do(stages.finish, successor) == Step.DECODE
    assert do(stages.outputs, trailer_id)["fetch"].folder == successor.folder != frozen.folder


def test_a_renewed_lease_does_not_expire(new_trailer):
    trailer_id = new_trailer()
    claim = claim_fetch(trailer_id)
    for _ in range(3):
        pass_time(20)
        do(stages.expire_leases)
        do(stages.renew, claim)
    assert states(trailer_id)["fetch"] == "running"


def test_a_file_that_keeps_crashing_its_process_fails_after_three_tries(new_trailer):
    trailer_id = new_trailer()
    for attempt in (1, 2, 3):
        assert claim_fetch(trailer_id).attempt == attempt
        assert not do(stages.record_crash, trailer_id, "a doubled message's task")
        assert do(stages.record_crash, trailer_id, "task")
        pass_time(600)
    assert "stopped its worker 3 times" in record(trailer_id).error
    assert claim_fetch(trailer_id) is None


def test_a_worker_that_falls_silent_uses_no_attempt_but_not_for_ever(new_trailer):
    trailer_id = new_trailer()
    for _ in range(stages.MAX_LAPSES):
        assert claim_fetch(trailer_id).attempt == 1
        pass_time(60)
        do(stages.expire_leases)
        pass_time(60)
    assert "stopped its worker 10 times" in record(trailer_id).error


def test_a_failure_that_may_pass_is_tried_again_unasked_a_few_times(new_trailer):
    trailer_id = new_trailer()
    afterwards = []
    while claim := claim_fetch(trailer_id):
        do(stages.fail, claim, "the site is down")
        do(plans.plan_revival, trailer_id)
        pass_time(500)
        do(plans.revive, PIPELINE)
        assert record(trailer_id).state == "failed"
        pass_time(86400)
        do(plans.revive, PIPELINE)
        afterwards.append(record(trailer_id).state)
    assert afterwards == ["queued"] * 4 + ["failed"]
    assert record(trailer_id).retry_at is None


def test_work_that_is_handed_back_keeps_its_attempts(new_trailer):
    trailer_id = new_trailer()
    for _ in range(5):
        claim = claim_fetch(trailer_id)
        assert claim.attempt == 1
        do(stages.hand_back, claim)
        pass_time(10)


def test_a_retry_waits_as_long_as_the_site_asks(new_trailer):
    trailer_id = new_trailer()
    do(stages.retry_later, claim_fetch(trailer_id), "throttled", 100)
    pass_time(60)
    assert claim_fetch(trailer_id) is None
    pass_time(60)
    assert claim_fetch(trailer_id).attempt == 2


def test_one_failing_analyser_calls_off_its_siblings(new_trailer):
    trailer_id = new_trailer()
    complete(trailer_id, "fetch", "decode")
    sibling = do(stages.claim, trailer_id, "actions")
    do(stages.fail, do(stages.claim, trailer_id, "colour"), "no colours")

    with pytest.raises(ClaimLostError):
        do(stages.finish, sibling)
    assert do(stages.claim, trailer_id, "objects") is None
    assert (record(trailer_id).state, record(trailer_id).error) == ("failed", "no colours")


def test_a_removed_trailer_takes_no_result(new_trailer):
    trailer_id = new_trailer()
    claim = claim_fetch(trailer_id)
    do(trailers.remove, [trailer_id])
    with pytest.raises(ClaimLostError):
        do(stages.finish, claim)


def test_reopening_one_analyser_redoes_only_what_it_needs(new_trailer):
    trailer_id = new_trailer()
    complete(trailer_id, *(stage.name for stage in PIPELINE))
    do(plans.reopen, [trailer_id], PIPELINE, Priority.REANALYSIS, ["objects"])
    undone = {name: state for name, state in states(trailer_id).items() if state != "done"}
    assert undone == {"decode": "ready", "objects": "blocked", "publish": "blocked"}


def test_a_trailer_under_way_goes_back_for_a_stage_that_an_upgrade_adds(new_trailer):
    under_way, waiting = new_trailer(), new_trailer()
    older = [stage for stage in PIPELINE if stage.name != "motion"]
    do(admission.admit, 1, older)
    for name in ("fetch", "decode", "colour"):
        do(stages.finish, do(stages.claim, under_way, name), "1")
    do(plans.catch_up, PIPELINE)
    assert [states(under_way)[name] for name in ("decode", "colour", "motion")] == [
        "ready",
        "done",
        "blocked",
    ]
    assert states(waiting) == {"fetch": "ready"}
