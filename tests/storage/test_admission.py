from datetime import timedelta

import pytest

from schemas.pipeline import Priority, Queue
from storage import admission, hosts, plans, stages
from storage.admission import Route
from tasks.pipeline import PIPELINE
from tests.storage.driving import admit, complete, do, pass_time


def test_only_so_many_trailers_are_in_flight(new_trailer):
    first, second, third = (new_trailer() for _ in range(3))
    routes = admit(2)
    assert list(routes) == [first, second]
    assert set(routes[first].names) == {stage.name for stage in PIPELINE}
    assert admit(2) == {}
    assert do(admission.waiting)["ingest"].depth == 3

    do(stages.fail, do(stages.claim, first, "fetch"), "dead")
    assert list(admit(2)) == [third]


def test_a_trailer_that_waits_for_a_retry_holds_no_slot(new_trailer):
    first, second = new_trailer(), new_trailer()
    admit(1)
    do(stages.retry_later, do(stages.claim, first, "fetch"), "busy", 100)
    assert list(admit(1)) == [second]


def test_a_trailer_in_flight_retries_an_analyser_without_a_free_slot(new_trailer):
    trailer_id = new_trailer()
    complete(trailer_id, "fetch", "decode")
    do(stages.retry_later, do(stages.claim, trailer_id, "colour"), "hiccup")
    pass_time(10)
    assert admit(1) == {trailer_id: Route(["colour", "publish"])}


def test_the_backlog_is_admitted_by_priority(new_trailer):
    new_trailer(Priority.REANALYSIS)
    batch, urgent = new_trailer(Priority.BATCH), new_trailer(Priority.URGENT)
    assert list(admit(2)) == [urgent, batch]


def test_urgent_trailers_need_no_free_slot_but_are_bounded_too(new_trailer):
    _, _, hurried = (new_trailer() for _ in range(3))
    admit(2)
    urgent = [new_trailer(Priority.URGENT) for _ in range(2)]
    do(plans.hurry, [hurried], Priority.URGENT)
    assert {each: route.is_urgent for each, route in admit(2).items()} == {
        hurried: True,
        urgent[0]: True,
    }


def fetch_all_that_may(gap):
    """Returns the trailers that got a turn at their host."""
    served = []
    while routes := admit(50):
        for trailer_id in routes:
            claim = do(stages.claim, trailer_id, "fetch")
            assert do(hosts.take_turn, "busy.example", timedelta(seconds=gap))
            do(stages.fail, claim, "enough")
            served.append(trailer_id)
    return served


def test_a_host_is_asked_no_faster_than_its_rate(new_trailer):
    for _ in range(12):
        new_trailer(host="busy.example")
    served = []
    for _ in range(10):
        served += fetch_all_that_may(gap=600)
        pass_time(300)
    assert len(served) == 5
    pass_time(86400)
    assert len(fetch_all_that_may(gap=600)) == 1  # turns are not saved up


def test_a_host_that_must_wait_holds_up_no_other(new_trailer):
    first, *_ = (new_trailer(host="www.youtube.com") for _ in range(5))
    new_trailer(host="m.youtube.com")
    other = new_trailer()
    reanalysed, urgent = new_trailer(Priority.REANALYSIS), new_trailer(Priority.URGENT)
    assert list(admit(5)) == [urgent, first, other, reanalysed]


def test_a_host_that_asks_for_a_pause_gets_it_from_everyone(new_trailer):
    gap = timedelta(seconds=1)
    do(hosts.pause, "busy.example", gap, 100)
    waiting = new_trailer(host="busy.example")
    pass_time(90)
    assert (admit(5), do(hosts.take_turn, "busy.example", gap)) == ({}, False)
    pass_time(15)
    assert list(admit(5)) == [waiting]


def test_the_oldest_wait_counts_from_when_a_stage_was_due(new_trailer):
    new_trailer()
    pass_time(500)
    new_trailer()
    assert do(admission.waiting)["ingest"] == (2, pytest.approx(500, abs=60))
    assert do(admission.waiting)["cpu"] == (0, 0)


def test_a_message_that_an_urgent_one_overtook_is_not_taken_for_lost(new_trailer):
    new_trailer()
    admit(2)
    urgent = new_trailer(Priority.URGENT)
    admit(2)
    do(stages.claim, urgent, "fetch")
    pass_time(12)
    assert do(admission.resend_lost, []) == {}


def test_a_message_is_not_resent_while_its_queue_merely_waits(new_trailer):
    new_trailer()
    admit(1)
    pass_time(3600)
    assert do(admission.resend_lost, [Queue.CPU]) == {}


def test_a_message_is_resent_with_backoff_when_its_queue_is_empty(new_trailer):
    trailer_id = new_trailer()
    admit(1)
    resent = []
    for _ in range(4):
        resent.append(trailer_id in do(admission.resend_lost, [Queue.INGEST]))
        pass_time(12)
    assert resent == [False, True, False, True]


def test_a_message_is_resent_when_a_later_one_was_claimed(new_trailer):
    lost = new_trailer()
    admit(2)
    later = new_trailer()
    admit(2)
    do(stages.claim, later, "fetch")
    pass_time(12)
    assert list(do(admission.resend_lost, [])) == [lost]
