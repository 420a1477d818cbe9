"""Whatever workers, the sweeper and people do, and in whatever order, the rules hold."""

from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import text

from schemas.pipeline import Priority, Queue, State
from storage import admission, catalogue, plans, stages, trailers
from storage.leases import MAX_ATTEMPTS, ClaimLostError
from tasks.pipeline import ANALYSERS, PIPELINE
from tests.storage.driving import admit, do, pass_time

LIMIT = 2
ENDINGS = {
    "finish": lambda db, claim: stages.finish(db, claim, "1"),
    "hand back": stages.hand_back,
    "passing error": lambda db, claim: stages.retry_later(db, claim, "later"),
    "bad input": lambda db, claim: stages.fail(db, claim, "bad"),
}


def rows(where="true"):
    query = f"""
        SELECT stages.*, trailers.state AS whole FROM stages JOIN trailers ON id = trailer_id
        WHERE {where} ORDER BY trailer_id, name
    """
    return do(lambda db: db.execute(text(query)).all())


class Pipeline(RuleBasedStateMachine):
    def __init__(self, new_trailer):
        super().__init__()
        do(lambda db: db.execute(text("DELETE FROM trailers")))
        self.ids = [new_trailer() for _ in range(3)]
        self.claims = []  # every one that was ever given, since a worker may wake at any time
        self.ended = set()

    @initialize(rounds=st.integers(0, 3))
    def get_some_way(self, rounds):
        for _ in range(rounds):
            self.work_calmly()

    def work_calmly(self):
        admit(LIMIT)
        for row in rows("stages.state = 'sent'"):
            do(stages.finish, do(stages.claim, row.trailer_id, row.name), "1")

    @rule(seconds=st.sampled_from([0, 5, 60]))
    def sweep(self, seconds):
        pass_time(seconds)
        do(stages.expire_leases)
        admit(LIMIT)
        do(admission.resend_lost, list(Queue))

    @rule(stride=st.integers(1, 2))
    def deliver_messages_whether_sent_or_not(self, stride):
        admit(LIMIT)
        for row in rows("stages.state <> 'blocked'")[::stride]:
            claim = do(stages.claim, row.trailer_id, row.name, f"task of {row.name}")
            assert bool(claim) == (row.state == "sent")
            self.claims += filter(None, [claim])

    @precondition(lambda self: self.claims)
    @rule(age=st.integers(0, 7), ending=st.sampled_from(list(ENDINGS)))
    def end(self, age, ending):
        claim = self.claims[-1 - age % len(self.claims)]
        before = rows()
        is_current = claim.folder.token in {row.token for row in before}
        with suppress(ClaimLostError):
            do(ENDINGS[ending], claim)
            assert is_current
            assert claim not in self.ended
            self.ended.add(claim)
        assert (rows() != before) == is_current

    @precondition(lambda self: self.claims)
    @rule()
    def crash(self):
        do(stages.record_crash, self.claims[-1].trailer_id, f"task of {self.claims[-1].stage}")

    @rule()
    def retry(self):
        do(plans.retry, do(catalogue.ids_in, [State.FAILED]), PIPELINE, Priority.BATCH)

    @rule(which=st.integers(0, 2), name=st.sampled_from(list(ANALYSERS)))
    def reanalyse(self, which, name):
        do(plans.reopen, [self.ids[which]], PIPELINE, Priority.REANALYSIS, [name])

    @rule()
    def take_down(self):
        do(trailers.remove, self.ids[:1])

    @invariant()
    def the_rules_hold(self):
        every = rows()
        assert len({row.trailer_id for row in every if row.state in ("sent", "running")}) <= LIMIT
        for trailer_id in {row.trailer_id for row in every}:
            own = [row for row in every if row.trailer_id == trailer_id]
            live = [row for row in own if row.state in ("ready", "sent", "running")]
            unfinished = [row.step for row in own if row.state != "done"]
            assert all(0 <= row.attempts <= MAX_ATTEMPTS for row in own)
            assert all(row.step == min(unfinished) for row in live)
            assert bool(live) == (own[0].whole in ("queued", "running"))
            assert (own[0].whole == "done") == (not unfinished and len(own) == len(PIPELINE))
            assert (own[0].whole == "failed") == any(row.state == "failed" for row in own)

    def teardown(self):
        """Nothing is stuck: once things are calm, every trailer comes to an end."""
        self.sweep(60)
        pass_time(600)
        for _ in range(9):
            self.work_calmly()
        assert {row.whole for row in rows()} <= {"done", "failed"}


def test_the_life_of_stages(new_trailer):
    quick = settings(max_examples=15, stateful_step_count=25)
    run_state_machine_as_test(lambda: Pipeline(new_trailer), settings=quick)
