"""The pipeline's frame, on real workers: nothing that goes missing loses a trailer."""

import subprocess

import psutil
import pytest
import redis

from benchmarks.installation import MATINEE, Installation
from tests.stack import addresses, eventually, settled, stage_state, without_worker


def test_work_lost_from_redis_is_sent_again(matinee, new_video):
    with without_worker(matinee, "gpu-detect"):
        [added] = matinee.json("add", new_video())
        eventually(lambda: stage_state(matinee, added["id"], "actions") == "done")
        warning = "No worker is on the gpu-detect queue"
        eventually(lambda: warning in "".join(matinee.json("status")["warnings"]))
        assert matinee.json("status")["queues"]["gpu-detect"] == 1
        redis.Redis.from_url(addresses(matinee)["MATINEE_REDIS_URL"]).flushall()
    assert settled(matinee, added["id"])["state"] == "done"


def test_work_of_a_killed_process_is_done_by_its_successor(matinee, new_video):
    pids = {each["name"]: each["pid"] for each in matinee.json("status")["processes"]}
    [added] = matinee.json("add", new_video(shots=20))
    eventually(lambda: stage_state(matinee, added["id"], "actions") == "running")
    for child in psutil.Process(pids["worker-gpu-action"]).children():
        child.kill()
    finished = settled(matinee, added["id"])
    attempts = {stage["name"]: stage["attempts"] for stage in finished["stages"]}
    assert (finished["state"], attempts["actions"], attempts["objects"]) == ("done", 2, 1)


def elsewhere(matinee, folder):
    """A machine that knows only the three servers."""
    machine = Installation(folder / "home", cache=folder / "cache")
    machine.environment |= addresses(matinee)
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
