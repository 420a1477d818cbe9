"""The pipeline's frame, on real workers: nothing that goes missing loses a trailer."""

import subprocess
from collections import Counter
from random import Random

import pytest
import redis

from benchmarks.audit import calm_run
from benchmarks.faults import served_inputs, stormy_run
from benchmarks.installation import MATINEE, Installation
from benchmarks.mishaps import Mishaps
from tests.stack import eventually, settled, stage_state, without_worker


def test_work_lost_from_redis_is_sent_again(matinee, new_video):
    with without_worker(matinee, "gpu-detect"):
        [added] = matinee.json("add", new_video())
        eventually(lambda: stage_state(matinee, added["id"], "actions") == "done")
        warning = "No worker is on the gpu-detect queue"
        eventually(lambda: warning in "".join(matinee.json("status")["warnings"]))
        assert matinee.json("status")["queues"]["gpu-detect"] == 1
        findings = {each["check"]: each for each in matinee.json("doctor", status=1)}
        assert (findings["Queues"]["state"], warning in findings["Queues"]["detail"]) == (
            "problem",
            True,
        )
        assert findings["Model on gpu-detect"]["detail"] == "It loads on this machine."
        redis.Redis.from_url(matinee.addresses()["MATINEE_REDIS_URL"]).flushall()
    assert settled(matinee, added["id"])["state"] == "done"


def test_nothing_is_lost_stuck_or_doubled_whatever_goes_wrong(matinee):
    random = Random(0)
    mishaps = Mishaps(matinee, random)
    faults = list(mishaps.brief().values())
    random.shuffle(faults)
    with served_inputs(matinee, 20, seed=0) as inputs:
        calm = calm_run(matinee, inputs, patience=300)
        stormy = stormy_run(mishaps, inputs, faults)
    assert Counter(each["state"] for each in calm.results) == {"done": 18, "failed": 2}
    assert (calm.trailers, calm.orphans) == (18, [])
    assert not any(stormy.faults_beside(calm).values()), stormy.faults_beside(calm)
    assert stormy.extra_attempts <= mishaps.crashes


def test_a_file_that_crashes_its_worker_fails_alone_after_three_tries(matinee, site, new_video):
    def crash_whoever_asks(request):
        [downloader] = [
            process
            for process in matinee.family()
            if any(each.laddr == request.client_address for each in process.net_connections())
        ]
        downloader.parent().kill()
        return 500, {}, b""

    site.answers["/poison.mp4"] = crash_whoever_asks
    links = f"http://{site.host}/poison.mp4", site.serve("/good.mp4", new_video().read_bytes())
    poison, good = matinee.allowing(site.host).json("add", *links, "--wait", status=1)
    assert ("stopped its worker 3 times" in poison["error"], good["state"]) == (True, "done")
    assert site.requested.count("/poison.mp4") == 3
    assert f"trailer-{poison['id']}-fetch" in (matinee.home / "logs/worker-ingest.log").read_text()
    assert 'failures_total{cause="crash",stage="fetch"} 0.0' not in matinee.run("metrics").stdout


def test_a_worker_sits_out_an_outage_says_so_and_uses_no_attempt(matinee, site, new_video):
    link = site.serve("/a.mp4", new_video().read_bytes())
    with matinee.without("servers:minio"):
        [added] = matinee.allowing(site.host).json("add", link)
        eventually(lambda: "held up. MinIO does not" in str(matinee.json("status")["warnings"]))
        assert "MinIO does not answer" in matinee.run("ready", status=1).stderr
    finished = settled(matinee, added["id"])
    assert (finished["state"], {each["attempts"] for each in finished["stages"]}) == ("done", {1})


def elsewhere(matinee, folder):
    """A machine that knows only the three servers."""
    machine = Installation(folder / "home", cache=folder / "cache")
    machine.environment |= matinee.addresses()
    return machine


def test_a_worker_needs_nothing_but_the_three_servers(matinee, new_video, tmp_path):
    command = [*MATINEE, "worker", "--queues", "gpu-detect,cpu"]
    environment = elsewhere(matinee, tmp_path).environment
    with (
        without_worker(matinee, "gpu-detect"),
        without_worker(matinee, "cpu"),
        subprocess.Popen(command, env=environment) as worker,
    ):
        try:
            [added] = matinee.json("add", new_video(), "--wait")
        finally:
            worker.terminate()
    assert added["state"] == "done"


def test_a_worker_that_cannot_load_the_detector_says_so_and_takes_no_work(matinee, setup, tmp_path):
    weights = tmp_path / "cache" / "detectors" / f"{setup.detector.revision}.pt"
    weights.parent.mkdir(parents=True)
    weights.write_text("damaged")
    finished = elsewhere(matinee, tmp_path).run("worker", "--queues", "gpu-detect", status=1)
    assert "tiny.pt cannot be loaded" in finished.stderr


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("DATABASE_URL", "Postgres refused"),
        ("REDIS_URL", "Redis refused"),
        ("S3_SECRET_KEY", "MinIO refused"),
    ],
)
def test_a_wrong_password_is_named_as_such(matinee, new_video, tmp_path, setting, said):
    machine = elsewhere(matinee, tmp_path)
    right = machine.environment[f"MATINEE_{setting}"]
    machine.environment[f"MATINEE_{setting}"] = right.replace("@", "0@") + "0" * ("@" not in right)
    assert said in machine.json("add", new_video(), status=1)["error"]
