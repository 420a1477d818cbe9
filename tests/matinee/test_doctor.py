import shutil
from datetime import date, timedelta

import pytest

from benchmarks.installation import Installation
from matinee.service import doctor


def findings():
    return {each.check: each for each in doctor.examine()}


def test_a_sound_installation_has_no_problem(matinee):
    found = matinee.json("doctor")
    assert {each["check"] for each in found if each["state"] == "ok"} >= {
        *("Postgres", "Redis", "MinIO", "Queues", "Served version", "Settings"),
        *("Model on gpu-detect", "Model on gpu-action"),
    }


def test_one_that_is_not_running_is_told_how_to_start(tmp_path):
    found = Installation(tmp_path, cookies=tmp_path / "gone.txt").json("doctor", status=1)
    problems = {each["check"]: each["detail"] for each in found if each["state"] == "problem"}
    assert problems.keys() - {"Disk"} == {"Postgres", "Redis", "MinIO", "Settings"}
    assert ("matinee up" in problems["Redis"], "gone.txt" in problems["Settings"]) == (True, True)


@pytest.mark.parametrize(
    ("days", "gigabytes", "states"),
    [(5, 50, ("ok", "ok")), (200, 5, ("warning", "warning")), (5, 0.1, ("ok", "problem"))],
)
def test_an_old_downloader_and_a_full_disk_are_noticed(
    empty_servers, monkeypatch, days, gigabytes, states
):
    disk = shutil.disk_usage("/")._replace(free=gigabytes * 1e9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    monkeypatch.setattr(doctor, "version", lambda _: f"{date.today() - timedelta(days):%Y.%m.%d}.1")
    found = findings()
    assert (found["yt-dlp"].state, found["Disk"].state) == states
    assert "matinee beat" in found["Queues"].detail
