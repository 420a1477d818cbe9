from threading import Event

import pytest

from workers.background import in_background


def test_the_caller_goes_on_while_the_work_runs():
    has_gone_on, seen = Event(), []
    with in_background(lambda _: seen.append(has_gone_on.wait(30))) as start:
        start(1)
        has_gone_on.set()
    assert seen == [True]


def test_jobs_are_done_in_order_and_at_most_one_behind():
    done = []
    with in_background(done.append) as start:
        for job in range(100):
            start(job)
            assert len(done) >= job
    assert done == list(range(100))


@pytest.mark.parametrize("jobs", [[1, 0], [1, 0, 2, 4]])
def test_an_error_reaches_the_caller_and_stops_later_jobs(jobs):
    done = []

    def run():
        with in_background(lambda job: done.append(1 / job)) as start:
            for job in jobs:
                start(job)

    with pytest.raises(ZeroDivisionError):
        run()
    assert done == [1]
