"""Things that go wrong. Each has ended when its function returns."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from random import Random

import psutil
import redis

from benchmarks.installation import MATINEE, Installation, eventually
from storage.leases import LEASE

PAST_THE_LEASE = LEASE.total_seconds() + 6
CAN_MOUNT = os.geteuid() == 0


class Mishaps:
    def __init__(self, matinee: Installation, random: Random) -> None:
        self.matinee = matinee
        self.crashes = 0  # pool children that were killed, each of which may cost an attempt
        self._random = random
        self._second_beat = ExitStack()

    @contextmanager
    def possible(self) -> Iterator[None]:
        with _small_scratch(self.matinee), self._second_beat:
            self._start_second_beat()
            yield

    def brief(self) -> dict[str, Callable[[], None]]:
        faults: dict[str, Callable[[], None]] = {
            "Pool children killed": self.kill_children,
            "Worker killed": partial(self.end_worker, signal.SIGKILL),
            "Worker frozen past its lease": self.freeze_worker,
            "Redis flushed": self.flush_redis,
            "Redis killed": partial(self.kill, "redis"),
            "Postgres killed": partial(self.kill, "postgres"),
            "MinIO killed": partial(self.kill, "minio"),
            "The leader of two beats killed": partial(self.to_leader, self.kill),
            "Power cut, then up": self.cut_power,
        }
        if CAN_MOUNT:
            faults["Scratch space full"] = self.fill_scratch
        return faults

    def every(self) -> dict[str, Callable[[], None]]:
        return self.brief() | {
            "Worker sent SIGTERM": partial(self.end_worker, signal.SIGTERM),
            "Redis away past a lease": partial(self.stop_for_long, "redis"),
            "Postgres away past a lease": partial(self.stop_for_long, "postgres"),
            "MinIO away past a lease": partial(self.stop_for_long, "minio"),
            "The leader of two beats frozen": partial(self.to_leader, self.freeze),
            "supervisord killed, then up": self.kill_supervisord,
        }

    def kill_children(self) -> None:
        children = self._process(self._busy_worker()).children()
        self.crashes += len(children)
        _signal(children, signal.SIGKILL)

    def end_worker(self, ending: signal.Signals) -> None:
        self._process(self._busy_worker()).send_signal(ending)

    def freeze_worker(self) -> None:
        self.freeze(self._busy_worker())

    def freeze(self, name: str) -> None:
        process = self._process(name)
        frozen = [process, *process.children(recursive=True)]
        _signal(frozen, signal.SIGSTOP)
        try:
            time.sleep(PAST_THE_LEASE)
        finally:
            _signal(frozen, signal.SIGCONT)

    def to_leader(self, harm: Callable[[str], None]) -> None:
        self._second_beat.close()  # it may be leading, and nothing would restart it
        self._start_second_beat()
        time.sleep(3)
        harm("beat")

    def flush_redis(self) -> None:
        redis.Redis.from_url(self.matinee.addresses()["MATINEE_REDIS_URL"]).flushall()

    def kill(self, name: str) -> None:
        self._process(name).kill()

    def stop_for_long(self, server: str) -> None:
        with self.matinee.without(f"servers:{server}"):
            time.sleep(PAST_THE_LEASE)

    def cut_power(self) -> None:
        everything = self.matinee.family()
        _signal(everything, signal.SIGSTOP)
        _signal(everything, signal.SIGKILL)
        self.matinee.run("up", "--detach")

    def kill_supervisord(self) -> None:
        self.matinee.family()[0].kill()
        self.matinee.run("up", "--detach")

    def fill_scratch(self) -> None:
        filler = self.matinee.home / "scratch" / "filler"
        deadline = time.monotonic() + 8
        with filler.open("wb", buffering=0) as file:
            while time.monotonic() < deadline:  # and whatever room the workers give up
                try:
                    file.write(bytes(2**16))
                except OSError:
                    time.sleep(0.02)
        filler.unlink()

    def _start_second_beat(self) -> None:
        with (self.matinee.home / "logs" / "second-beat.log").open("a") as log:
            beat = subprocess.Popen([*MATINEE, "beat"], env=self.matinee.environment, stderr=log)
        self._second_beat.enter_context(beat)
        self._second_beat.callback(beat.kill)

    def _busy_worker(self) -> str:
        query = "SELECT DISTINCT queue FROM stages WHERE state = 'running' ORDER BY queue"
        busy = eventually(lambda: self.matinee.sql(query), 60) or [("cpu",)]
        return f"worker-{self._random.choice(busy)[0]}"

    def _process(self, name: str) -> psutil.Process:
        supervisor = self.matinee.supervisor()
        return psutil.Process(
            eventually(lambda: {p.name: p.pid for p in supervisor.processes()}.get(name), 60)
        )


@contextmanager
def _small_scratch(matinee: Installation) -> Iterator[None]:
    """A disk of its own, which can be filled. Only root can mount one."""
    if not CAN_MOUNT:
        yield
        return
    scratch = matinee.home / "scratch"
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m,mode=700", "none", scratch], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", scratch], check=True)


def _signal(processes: Sequence[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
