"""Workers on machines that share only the three servers, through partitions and their healing.

    python -m benchmarks.topology [--inputs 60]

It needs root and iproute2. The results must equal those of a calm run on one machine.
"""

import argparse
import os
import secrets
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import report, workload
from benchmarks.audit import audit, calm_run, hand_in
from benchmarks.faults import TARGET_SECONDS, resumption
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, eventually, running
from benchmarks.network import Machine, Network
from matinee.service.demo import serve_folder
from matinee.stack import programs, servers
from matinee.stack.home import Endpoint
from schemas.settings import settings
from workers.models import xclip

_PATIENCE_SECONDS = 900
_CUT_SECONDS = 75
_ROLES = {
    "ingest, cpu and the leading beat": ("ingest,cpu", True),
    "ingest, cpu and the other beat": ("ingest,cpu", True),
    "the only gpu-detect and gpu-action": ("gpu-detect,gpu-action", False),
}


def start_servers(network: Network, folder: Path) -> dict[str, str]:
    addresses: dict[str, str] = {}
    installed = programs.installed(settings().cache, print)
    for describe, port in (
        (servers.postgres, 15432),
        (servers.redis, 16379),
        (servers.minio, 19000),
    ):
        endpoint = Endpoint(host=network.address, port=port, password=secrets.token_hex(16))
        server = describe(installed, folder, endpoint)
        for rules in folder.glob("postgres/data/pg_hba.conf"):
            rules.write_text(f"host all all {network.address}/24 scram-sha-256\n")
        program = server.program
        process = subprocess.Popen(
            program.command,
            env=os.environ | dict(program.environment),
            user=program.user,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        network.enter_context(process)
        network.callback(process.terminate)
        addresses |= server.settings
    return addresses


def start_machines(network: Network, matinee: Installation) -> dict[str, Machine]:
    machines = {}
    given = matinee.addresses() | {"MATINEE_HOST_RATES": "*=36000"}
    for role, (queues, has_beat) in _ROLES.items():
        machine = machines[role] = network.machine()
        if "gpu" in queues:  # in place of the hub. The detector's weights come from the bucket.
            model = Path("openvino", xclip.RECIPE.key)
            shutil.copytree(settings().cache / model, machine.disk / "cache" / model)
        shutil.copy(random_yolo(), machine.disk)
        detector = {"MATINEE_DETECTOR": str(machine.disk.parent / random_yolo().name)}
        machine.start(
            ["worker", "--queues", queues], given | (detector if len(machines) == 1 else {})
        )
        if has_beat:
            machine.start(["beat"], given)
        eventually(partial(_has_workers, matinee, queues), _PATIENCE_SECONDS)
    return machines


def _has_workers(matinee: Installation, queues: str) -> bool:
    workers = matinee.json("status", status=None).get("workers", {})
    return all(workers.get(queue) for queue in queues.split(","))


def partition(matinee: Installation, machine: Machine, finished: list[int]) -> None:
    """Notes in `finished` how many trailers the others finished meanwhile."""
    count = "SELECT count(*) FROM trailers WHERE state = 'done'"
    with machine.cut_off():
        before = matinee.sql(count)[0][0]
        time.sleep(_CUT_SECONDS)
        finished.append(matinee.sql(count)[0][0] - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=60)
    count = parser.parse_args().inputs
    with TemporaryDirectory() as temporary, Network(folder := Path(temporary)) as network:
        folder.chmod(0o711)
        (folder / "inputs").mkdir()
        site = network.enter_context(serve_folder(folder / "inputs", network.address))
        inputs = workload.make(folder / "inputs", site, count, seed=1)
        with running(detector=random_yolo(), allow_hosts=site, host_rates="*=36000") as alone:
            calm = calm_run(alone, inputs, _PATIENCE_SECONDS)

        matinee = Installation(folder / "desk", allow_hosts=site)
        matinee.environment |= start_servers(network, folder)
        machines = start_machines(network, matinee)
        report.header("Cut off", "Trailers finished meanwhile", "All goes on after healing, s")
        ids: list[int] = []
        finished: list[int] = []
        slowest = 0.0
        for number, (role, machine) in enumerate(machines.items(), 1):
            ids += hand_in(matinee, inputs[len(ids) : count * number // len(machines)])
            _, seconds = resumption(matinee, partial(partition, matinee, machine, finished))
            slowest = max(slowest, seconds)
            report.row(role, finished[-1], f"{seconds:.0f}")
        spread = audit(matinee, ids, _PATIENCE_SECONDS)
        left = [each for m in machines.values() for each in m.disk.glob("home/scratch/*")]
        lapses = matinee.sql("SELECT sum(lapses) FROM stages")[0][0]

    found = spread.faults_beside(calm) | {"scratch files": len(left)}
    print(
        f"\n{count} inputs: {found}. Leases lost: {lapses}. Extra attempts: {spread.extra_attempts}"
    )
    report.conclude(
        {f"none {name}": not number for name, number in found.items()}
        | {
            "a partition that met work": lapses > 0,
            "the others going on": all(finished[:2]),
            "no attempt used": not spread.extra_attempts,
            f"resuming within {TARGET_SECONDS} s": slowest <= TARGET_SECONDS,
        }
    )


if __name__ == "__main__":
    main()
