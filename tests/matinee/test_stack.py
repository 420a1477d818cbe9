import base64
import json
import os
import signal
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from benchmarks.installation import MATINEE, Installation
from matinee.stack.home import Endpoints
from tests.stack import eventually, settled, stage_state


def test_status_names_everything_that_runs(matinee):
    status = matinee.json("status")
    queues = {"ingest", "cpu", "gpu-detect", "gpu-action", "train"}
    names = {
        "postgres",
        "redis",
        "minio",
        "beat",
        "flower",
        "metrics",
        "web",
        *(f"worker-{q}" for q in queues),
    }
    assert {each["name"] for each in status["processes"]} == names
    assert all(psutil.pid_exists(each["pid"]) for each in status["processes"])
    assert status["queues"] == dict.fromkeys(queues, 0)
    assert status["trailers"] == {"queued": 0, "running": 0, "done": 0, "failed": 0}
    assert (status["detector"], status["model"]) == ("tiny.pt", 0)


def test_everything_listens_on_loopback_and_keeps_its_password_private(matinee):
    passwords = [each.password for name, each in Endpoints.load(matinee.home) if name != "home"]
    processes = matinee.family()
    listening = [c.laddr for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert len(listening) >= len(passwords)
    assert {address.ip for address in listening} <= {"127.0.0.1", "::1"}
    assert not any(word in " ".join(p.cmdline()) for p in processes for word in passwords)
    for path in matinee.home.iterdir():
        if path.is_dir() or any(word in path.read_text() for word in passwords):
            assert path.stat().st_mode & 0o077 == 0, path


def test_flower_needs_its_password_and_shows_each_task_with_its_trailer(matinee, new_video):
    [added] = matinee.json("add", new_video(), "--wait")
    flower = Endpoints.load(matinee.home).flower
    assert flower.password in matinee.run("status").stdout
    assert flower.password not in matinee.run("status", "--json").stdout
    url = f"{matinee.json('status')['urls']['flower']}/api/tasks"
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(url)

    def succeeded():
        login = base64.b64encode(f"matinee:{flower.password}".encode()).decode()
        request = urllib.request.Request(url, headers={"Authorization": f"Basic {login}"})
        tasks = json.load(urllib.request.urlopen(request)).values()
        own = [task for task in tasks if task["kwargs"] == f"{{'trailer_id': {added['id']}}}"]
        return sorted(task["name"] for task in own if task["state"] == "SUCCESS")

    eventually(
        lambda: (
            succeeded()
            == ["actions", "colour", "decode", "fingerprints", "motion", "objects", "publish"]
        )
    )


def test_a_second_home_runs_beside_the_first_and_resumes_after_a_stop(
    matinee, tiny_yolo, new_video
):
    with TemporaryDirectory(prefix="matinee 100% ") as home:
        second = Installation(Path(home), detector=tiny_yolo)
        foreground = subprocess.Popen(
            [*MATINEE, "up"], env=second.environment, stdout=subprocess.PIPE
        )
        try:
            assert foreground.stdout.readline().startswith(b"Web app")
            [added] = second.json("add", new_video(shots=16))
            eventually(lambda: stage_state(second, added["id"], "actions") == "running")
            processes = second.family()
            foreground.send_signal(signal.SIGINT)
            assert foreground.wait() == 0
            assert not [p for p in processes if p.is_running() and p.status() != "zombie"]
            assert "matinee up" in second.run("list", status=1).stderr

            second.run("up", "--detach")
            resumed = settled(second, added["id"])
            assert (resumed["state"], len(resumed["shots"])) == ("done", 16)
            assert max(stage["attempts"] for stage in resumed["stages"]) == 1
            assert matinee.json("list") == []
        finally:
            foreground.kill()
            second.run("down")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs Postgres as another user")
def test_a_home_that_postgres_cannot_reach_is_explained_and_not_opened_up(tmp_path):
    tmp_path.chmod(0o700)
    assert "MATINEE_HOME" in Installation(tmp_path / "home").run("up", "-d", status=1).stderr
    assert tmp_path.stat().st_mode & 0o777 == 0o700
