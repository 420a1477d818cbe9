import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import psutil

from benchmarks import generated
from benchmarks.installation import MATINEE
from matinee.stack.supervisor import Supervisor
from storage import catalogue, vectors
from tests.stack import FILMS, MADE, eventually, without_worker


def training(matinee):
    return matinee.sql("SELECT * FROM trainings ORDER BY state = 'running', id")[-1]


def has_begun(matinee):
    return (training(matinee).step or "").startswith("Training")


def answers(matinee, reference, count=10):
    return matinee.json("similar", reference, "-k", count)


@contextmanager
def asking_all_along(matinee, trailer_id):
    """Gives the distinct answers that came meanwhile, each with its versions."""
    over, seen = Event(), set()

    def ask():
        while not over.wait(0.02):
            with matinee.transaction() as db:
                found = vectors.similar(db, trailer_id, 1000)
                [record] = catalogue.records(db, [trailer_id])
            assert len(found) >= FILMS - 1
            assert record.state == "done"
            seen.add(frozenset(each.model for each in found))

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(ask)
        try:
            yield seen
        finally:
            over.set()
        asking.result()


def test_too_few_films_are_explained_and_the_model_stays(matinee):
    served = matinee.json("status")["model"]
    outcome = matinee.json("train", "--wait")
    assert (outcome["version"], outcome["promoted"]) == (None, False)
    assert "needs 20 analysed films" in outcome["reason"]
    assert outcome["reason"] in " ".join(matinee.run("status").stdout.split())
    assert matinee.json("status")["model"] == served


def test_a_better_model_comes_in_under_load_and_can_be_rolled_back(stocked, new_video):
    old, before = stocked.json("status")["model"], answers(stocked, "ext:0")
    seen = "".join(f"{fan},{film}\n" for film, each in enumerate(MADE) for fan in each.fans)
    assert stocked.json("viewings", "import", "-", stdin=f"viewer,film\n{seen}")["unknown"] == 0
    stocked.run("mark", "ext:0", "ext:1", "--bad")
    with asking_all_along(stocked, before[0]["id"]) as versions:
        command = [*MATINEE, "train", "--wait", "--compare", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=stocked.environment, **pipes) as train:
            eventually(lambda: stocked.sql("SELECT 1 FROM trainings WHERE step LIKE 'Training%'"))
            with paused_training(stocked):
                [during] = stocked.json("add", new_video("during.mp4"), "--wait")
            printed, progress = train.communicate()
        outcome = json.loads(printed)
        new = outcome["version"]
        assert outcome["promoted"]
        assert outcome["metrics"]["similarity"]["sources"] == ["co-viewing", "editors' marks"]
        assert "Training similarity" in progress

        [after] = stocked.json("add", new_video("after.mp4"), "--wait")
        assert {each["label"] for each in after["predicted_genres"]} == set(generated.GENRES)
        for asked, other in ((during, after), (after, during)):
            found = answers(stocked, asked["id"], 1000)
            assert (other["id"], new) in {(each["id"], each["model"]) for each in found}
            assert 1 >= found[0]["score"] > found[-1]["score"] >= 0
        assert outcome["metrics"]["audience"]["gate"]["passed"]
        [likeliest] = stocked.json("audience", after["id"], "-k", 1)
        offered = stocked.json("recommend", likeliest["viewer"], "-k", 1000)
        assert (after["id"], new) in {(each["id"], each["model"]) for each in offered}
        assert "By lift" in stocked.run("comps", after["id"]).stdout
        assert "double autoencoder" in stocked.run("models", "show", new).stdout

        listed = stocked.json("models", "rollback")
        assert [(each["version"], each["pinned"]) for each in listed if each["served"]] == [
            (old, True)
        ]
        assert listed[-1]["metrics"] == outcome["metrics"]
    assert versions == {frozenset([old]), frozenset([new])}
    assert answers(stocked, "ext:0") == before
    assert len(answers(stocked, after["id"], 1000)) == FILMS + 1


def test_a_killed_training_harms_nothing_and_the_next_waits_its_turn(stocked):
    before = answers(stocked, "ext:0")
    killed = stocked.json("train", "--compare")
    eventually(lambda: has_begun(stocked))
    with paused_training(stocked) as process:
        waiting = stocked.json("train")
        command = [*MATINEE, "worker", "--queues", "train"]
        second = subprocess.Popen(command, env=stocked.environment, stderr=subprocess.PIPE)
        try:
            assert any(b"Task train[" in line and b"succeeded" in line for line in second.stderr)
            assert stocked.sql("SELECT state FROM trainings WHERE id = :id", id=waiting["id"]) == [
                ("queued",)
            ]
        finally:
            second.terminate()
            second.communicate()
        process.kill()
    assert answers(stocked, "ext:0") == before

    stocked.sql("UPDATE trainings SET lease_until = now() WHERE id = :id", id=killed["id"])
    eventually(lambda: training(stocked).id == waiting["id"] and has_begun(stocked))
    with without_worker(stocked, "train"):
        assert training(stocked).state == "queued"
        assert answers(stocked, "ext:0") == before
    eventually(lambda: training(stocked).state == "done")
    states = stocked.sql(
        "SELECT state, promoted FROM trainings WHERE id >= :id ORDER BY id",
        id=killed["id"],
    )
    assert states == [("failed", False), ("done", True)]


@contextmanager
def paused_training(matinee):
    """Freezes the process that trains, with its lease lengthened to match."""
    pids = {each.name: each.pid for each in Supervisor(matinee.home).processes()}
    [process] = psutil.Process(pids["worker-train"]).children()
    process.suspend()
    # It may have been frozen with the row in its hands.
    holders = (
        "SELECT pid FROM pg_stat_activity WHERE state <> 'idle' AND query LIKE 'UPDATE train%'"
    )
    matinee.sql(f"SELECT pg_terminate_backend(pid) FROM ({holders})")
    lengthen = "UPDATE trainings SET lease_until = now() + interval '1 h' WHERE token IS NOT NULL"
    assert matinee.sql(f"{lengthen} RETURNING 1")
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()
