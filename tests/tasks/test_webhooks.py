import io
import json
import threading
from contextlib import ExitStack, suppress

import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from matinee.cli.webhooks import app
from matinee.service import removing
from matinee.service import webhooks as service
from schemas.errors import BadInputError, MatineeError, NotFoundError
from schemas.records import Entry, Film
from schemas.webhooks import Event
from storage import dump, models, pointer, stages, trailers, trainings, webhooks
from storage.database import transaction
from storage.tables.feeding import deliveries
from storage.trailers import Terms
from tasks import sweep
from tasks import webhooks as task
from tasks.intake import enter_links
from tasks.pipeline import FETCH, PIPELINE
from tests.receiver import receiving
from tests.storage.driving import admit, complete, do
from workers.webhooks import new_secret, signature


def execute(statement, **values):
    do(lambda db: db.execute(text(statement), values))


@pytest.fixture
def hook(empty_servers):
    """Starts a receiver, and makes it a webhook."""

    def start(*events):
        receiver = stack.enter_context(receiving())
        receiver.secret, chosen = new_secret(), list(events or Event)
        receiver.id = do(webhooks.save, receiver.url, receiver.secret, chosen, [receiver.host])
        return receiver

    with ExitStack() as stack:
        yield start
    execute("DELETE FROM webhooks")


def pass_time(seconds):
    clocks = {"webhooks": "free_at asked_at failing_since", "deliveries": "due_at happened_at"}
    for table, columns in clocks.items():
        shifts = ", ".join(f"{c} = {c} - make_interval(secs => :by)" for c in columns.split())
        execute(f"UPDATE {table} SET {shifts}", by=seconds)


def added(name):
    link = f"https://{name}.example/a.mp4"
    return do(
        enter_links, [Entry(location=link, title=name, film=Film(external_id=name))], Terms()
    )[0]


def done(name):
    complete(trailer_id := added(name), *(stage.name for stage in PIPELINE))
    return trailer_id


def titles(receiver):
    return [data["title"] for _, data in receiver.events]


def test_each_event_goes_once_to_the_webhooks_that_want_it(hook):
    everything, removals = hook(), hook(Event.TRAILER_REMOVED)
    good, bad = done("good"), added("bad")
    admit(9)
    do(stages.fail, do(stages.claim, bad, FETCH.name), "It is private.")
    first, second = (do(models.untrained, {"objects": version}) for version in "12")
    do(pointer.want, first)  # setting up is no swap
    for _ in range(2):
        do(pointer.move, second, pin=False)
    training = do(trainings.request, first.edition_id)
    do(trainings.fail, do(trainings.claim), "No memory.")
    task.deliver()
    removing.remove(["ext:good"])
    task.deliver()
    task.deliver()

    removed = ("trailer.removed", {"id": good, "external_id": "good"})
    assert everything.events == [
        ("trailer.done", {"id": good, "external_id": "good", "title": "good", "error": None}),
        (
            "trailer.failed",
            {"id": bad, "external_id": "bad", "title": "bad", "error": "It is private."},
        ),
        ("model.swapped", {"version": second.version, "previous_version": first.version}),
        ("training.failed", {"id": training, "reason": "No memory."}),
        removed,
    ]
    assert removals.events == [removed]
    assert [each.waiting for each in service.listing()] == [0, 0]


def test_a_merge_a_playlist_and_a_transaction_that_fails_say_nothing(hook):
    receiver = hook()
    original, copy, playlist = map(added, ("original", "copy", "playlist"))
    do(trailers.replace, copy, [original])
    do(trailers.replace, playlist, [])
    with suppress(ZeroDivisionError), transaction() as db:
        trailers.remove(db, [original])
        raise ZeroDivisionError
    task.deliver()
    assert receiver.events == []


def test_a_takedown_withdraws_what_was_still_to_be_said(hook):
    receiver = hook()
    removing.remove([str(done("secret"))])
    task.deliver()
    assert [name for name, _ in receiver.events] == ["trailer.removed"]


def test_a_restore_announces_nothing(hook):
    hook()
    done("heat")
    rows = io.BytesIO()
    do(dump.write_table, deliveries.name, rows)
    assert b"trailer.done" in rows.getvalue()
    execute("DELETE FROM deliveries")
    do(dump.read_table, deliveries.name, deliveries.c.keys(), io.BytesIO(rows.getvalue()))
    assert service.listing()[0].waiting == 0


def test_a_failure_is_retried_later_as_the_same_message(hook, caplog):
    receiver = hook()
    receiver.answer = lambda _: 503
    done("heat")
    task.deliver()
    task.deliver()
    [warning] = do(webhooks.warnings)
    assert "503" in warning
    assert "503" in caplog.text
    assert "T0KEN" not in f"{warning}{caplog.text}{service.listing()}"

    receiver.answer = lambda _: 200
    pass_time(10)
    task.deliver()
    first, second = receiver.requests
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    signed = second.headers["webhook-id"], int(second.headers["webhook-timestamp"]), second.body
    assert second.headers["webhook-signature"] == signature(receiver.secret, *signed)
    assert do(webhooks.warnings) == []


def test_a_message_that_is_always_refused_holds_up_no_other_and_is_given_up(hook):
    receiver = hook()
    receiver.answer = lambda request: 400 if request.json["data"]["title"] == "bad" else 200
    done("bad"), done("good")
    for wait in [*webhooks.RETRIES, webhooks.RETRIES[-1]]:
        task.deliver()
        pass_time(wait.total_seconds())
    assert titles(receiver) == ["bad", "good", *["bad"] * len(webhooks.RETRIES)]
    assert [(each.waiting, each.dropped) for each in service.listing()] == [(0, 1)]
    assert "missed events: 1" in do(webhooks.warnings)[-1]


def test_a_backlog_is_dropped_after_a_day_of_failing_but_not_of_standing_still(hook):
    receiver = hook()
    receiver.answer = lambda _: 500
    for name in "abc":
        done(name)
    for expected in [(3, 0), (0, 3)]:
        pass_time(25 * 3600)
        task.deliver()
        assert [(each.waiting, each.dropped) for each in service.listing()] == [expected]
    assert len(receiver.requests) == 2


def test_a_webhook_that_hangs_holds_up_no_other(hook):
    hanging, sound, arrived = hook(), hook(), threading.Event()
    hanging.answer = lambda _: 200 if arrived.wait(60) else 500
    sound.answer = lambda _: arrived.set() or 200
    done("heat")
    task.deliver()
    assert [(each.waiting, each.error) for each in service.listing()] == [(0, None)] * 2


def test_what_a_dead_worker_held_is_sent_when_its_lease_ends(hook):
    receiver = hook()
    done("heat")
    do(webhooks.claim)
    task.deliver()
    assert titles(receiver) == []
    pass_time(webhooks.LEASE.total_seconds())
    task.deliver()
    assert titles(receiver) == ["heat"]


def test_the_sweeper_asks_when_something_is_due_and_does_not_flood(hook, monkeypatch):
    asked = []
    monkeypatch.setattr(
        task.deliver, "apply_async", lambda **options: asked.append(options["queue"])
    )
    for chore in ("admit", "resend_lost", "send_watches"):
        monkeypatch.setattr(sweep.dispatch, chore, lambda: None)
    hook()
    task.ask_for_delivery()
    assert asked == []
    done("heat")
    sweep.sweep()
    assert asked == ["ingest"]
    task.ask_for_delivery()
    assert asked == ["ingest"]
    pass_time(webhooks.RESEND.total_seconds())
    task.ask_for_delivery()
    assert asked == ["ingest"] * 2


def test_a_test_that_arrives_brings_the_retries_forward(hook):
    receiver = hook()
    receiver.answer = lambda _: 500
    done("heat")
    task.deliver()
    with pytest.raises(MatineeError, match="status 500"):
        service.send_test(receiver.id)
    receiver.answer = lambda _: 200
    assert service.send_test(receiver.id).error is None
    task.deliver()
    assert [name for name, _ in receiver.events[2:]] == ["webhook.test", "trailer.done"]


def test_the_commands_show_the_secret_once_and_the_path_never(hook, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    with receiving() as receiver:
        with pytest.raises(BadInputError, match="a private address"):
            run("add", receiver.url)
        with pytest.raises(BadInputError, match="starts with http"):
            run("add", "ftp://films.example/T0KEN")
        with monkeypatch.context() as patch:
            allowing = service.settings().model_copy(update={"allow_hosts": (receiver.host,)})
            patch.setattr(service, "settings", lambda: allowing)
            new = json.loads(run("add", receiver.url, "--event", "model.swapped", "--json"))
        assert (new["url"], new["events"]) == (f"http://{receiver.host}/***", ["model.swapped"])
        shown = run("test", new["id"]) + run("list") + run("list", "--json")
        shown += run("remove", new["id"], "--json")
    assert receiver.events == [("webhook.test", {})]
    assert new["secret"] not in shown
    assert "T0KEN" not in shown
    with pytest.raises(NotFoundError):
        run("test", new["id"])
