from schemas.pipeline import Priority, Queue
from storage import admission, stages
from tasks.pipeline import PIPELINE
from tests.storage.driving import complete, do, pass_time


def test_only_so_many_trailers_are_in_flight(new_trailer):
    first, second, third = (new_trailer() for _ in range(3))
    routes = do(admission.admit, 2)
    assert list(routes) == [first, second]
    assert set(routes[first]) == {stage.name for stage in PIPELINE}
    assert do(admission.admit, 2) == {}
    assert do(admission.waiting)["ingest"] == 3

    do(stages.fail, do(stages.claim, first, "fetch"), "dead")
    assert list(do(admission.admit, 2)) == [third]


def test_a_trailer_that_waits_for_a_retry_holds_no_slot(new_trailer):
    first, second = new_trailer(), new_trailer()
    do(admission.admit, 1)
    do(stages.retry_later, do(stages.claim, first, "fetch"), "busy", 100)
    assert list(do(admission.admit, 1)) == [second]


def test_a_trailer_in_flight_retries_an_analyser_without_a_free_slot(new_trailer):
    trailer_id = new_trailer()
    complete(trailer_id, "fetch", "decode")
    do(stages.retry_later, do(stages.claim, trailer_id, "colour"), "hiccup")
    pass_time(10)
    assert do(admission.admit, 1) == {trailer_id: ["colour", "publish"]}


def test_a_single_trailer_overtakes_the_backlog(new_trailer):
    new_trailer(Priority.REANALYSIS)
    batch, single = new_trailer(Priority.BATCH), new_trailer(Priority.SINGLE)
    assert list(do(admission.admit, 2)) == [single, batch]


def test_a_message_is_not_resent_while_its_queue_merely_waits(new_trailer):
    new_trailer()
    do(admission.admit, 1)
    pass_time(3600)
    assert do(admission.resend_lost, [Queue.CPU]) == {}


def test_a_message_is_resent_with_backoff_when_its_queue_is_empty(new_trailer):
    trailer_id = new_trailer()
    do(admission.admit, 1)
    resent = []
    for _ in range(4):
        resent.append(trailer_id in do(admission.resend_lost, [Queue.INGEST]))
        pass_time(12)
    assert resent == [False, True, False, True]


def test_a_message_is_resent_when_a_later_one_was_claimed(new_trailer):
    lost = new_trailer()
    do(admission.admit, 2)
    later = new_trailer()
    do(admission.admit, 2)
    do(stages.claim, later, "fetch")
    pass_time(12)
    assert list(do(admission.resend_lost, [])) == [lost]
