import os
import subprocess

from schemas.settings import settings
from tasks import scratch


def test_only_the_folders_of_dead_processes_are_cleared(servers):
    with subprocess.Popen(["true"]) as dead:
        pass
    abandoned, in_use = (settings().scratch / f"{pid}-x" for pid in (dead.pid, os.getppid()))
    for folder in (abandoned, in_use):
        (folder / "source").mkdir(parents=True)
    scratch.clear_abandoned()
    assert (abandoned.exists(), in_use.exists()) == (False, True)
