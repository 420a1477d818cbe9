"""Several machines on one: network namespaces on a bridge, each with its own disk. Needs root."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.installation import MATINEE
from schemas.settings import settings

# The machine's own disk takes the place of the folder that holds everyone's.
_APART = """
    mount --bind "$1" "$2" && mount -t tmpfs none "$3" && mount -t tmpfs none /dev/shm &&
    shift 3 && exec "$@"
"""


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


class Machine:
    def __init__(self, name: str, disk: Path, undo: ExitStack) -> None:
        self.disk = disk
        self._name = name
        self._undo = undo

    def start(self, arguments: Sequence[str], addresses: Mapping[str, str]) -> None:
        inside = self.disk.parent
        places = {"MATINEE_HOME": "home", "MATINEE_CACHE": "cache", "HF_HOME": "hub", "TMPDIR": ""}
        environment = {name: str(inside / place) for name, place in places.items()}
        folders = [self.disk, inside, settings().cache]
        command = ["ip", "netns", "exec", self._name, "sh", "-c", _APART, "sh", *map(str, folders)]
        with (self.disk / f"{arguments[0]}.log").open("w") as log:
            process = subprocess.Popen(
                [*command, *MATINEE, *arguments],
                env={"PATH": os.environ["PATH"], **environment, **addresses},
                stdout=log,
                stderr=log,
            )
        self._undo.enter_context(process)
        self._undo.callback(process.kill)

    @contextmanager
    def cut_off(self) -> Iterator[None]:
        """Its packets vanish, and neither end is told."""
        _ip(f"link set {self._name} nomaster")
        try:
            yield
        finally:
            _ip(f"link set {self._name} master {self._name.rpartition('-')[0]}")


class Network(ExitStack):
    """`address` is this machine's, on the bridge."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._bridge = f"mt{os.getpid()}"
        self._subnet = f"198.18.{os.getpid() % 256}"  # a range set aside for benchmarks
        self._machines = 0
        self.address = f"{self._subnet}.1"
        _ip(f"link add {self._bridge} address 02:00:00:00:00:01 up type bridge")
        self.callback(_ip, f"link delete {self._bridge}")
        _ip(f"address add {self.address}/24 dev {self._bridge}")

    def machine(self) -> Machine:
        self._machines += 1
        name = f"{self._bridge}-{self._machines}"
        _ip(f"netns add {name}")
        self.callback(_ip, f"netns delete {name}")
        _ip(f"link add {name} master {self._bridge} up type veth peer name eth0 netns {name}")
        self.callback(_ip, f"link delete {name}")
        _ip(f"-n {name} address add {self._subnet}.{self._machines + 1}/24 dev eth0")
        for device in ("lo", "eth0"):
            _ip(f"-n {name} link set {device} up")
        (self._folder / name).mkdir()
        return Machine(name, self._folder / name, self)
