"""Inputs go through the real stack twice: once calmly, and once while things go wrong.

    python -m benchmarks.faults [--inputs 300] [--rounds 2] [--seed 0]

The seed fixes the inputs and the order of the faults, but not what each happens to interrupt.
Filling scratch space needs root.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks import report, workload
from benchmarks.audit import Audit, audit, calm_run, hand_in
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, eventually, running
from benchmarks.mishaps import Mishaps
from matinee.service.demo import serve_folder

TARGET_SECONDS = 60
_PATIENCE_SECONDS = 1800

_IN_FLIGHT = "SELECT trailer_id, name FROM stages WHERE state IN ('sent', 'running')"
_FINISHED_SINCE = "SELECT count(*) FROM stages WHERE finished_at > to_timestamp(:since)"
# Neither ended nor taken up anew.
_WAITING_SINCE = """
    SELECT trailer_id, name FROM stages WHERE state IN ('ready', 'sent')
    OR state = 'running' AND started_at < to_timestamp(:since)
"""


@contextmanager
def served_inputs(matinee: Installation, count: int, seed: int) -> Iterator[list[str]]:
    with TemporaryDirectory() as folder, serve_folder(Path(folder)) as address:
        matinee.environment["MATINEE_ALLOW_HOSTS"] = address
        try:
            yield workload.make(Path(folder), address, count, seed)
        finally:
            del matinee.environment["MATINEE_ALLOW_HOSTS"]


def stormy_run(
    mishaps: Mishaps, inputs: Sequence[str], faults: Sequence[Callable[[], object]]
) -> Audit:
    """A share of the inputs goes in before each fault, so that each finds work under way."""
    matinee = mishaps.matinee
    ids: list[int] = []
    with mishaps.possible():
        for number, fault in enumerate(faults, 1):
            eventually(lambda: matinee.run("status", status=None).returncode == 0, 60)
            ids += hand_in(matinee, inputs[len(ids) : len(inputs) * number // len(faults)])
            fault()
        return audit(matinee, ids, _PATIENCE_SECONDS)


def resumption(matinee: Installation, fault: Callable[[], None]) -> tuple[float, float]:
    """Seconds from the fault's end until a stage finishes, and until all that it met go on."""
    met = set(matinee.sql(_IN_FLIGHT))
    fault()
    ended = time.time()

    def is_moving() -> bool:
        return bool(matinee.sql(_FINISHED_SINCE, since=ended)[0][0] or is_over())

    def is_over() -> bool:
        return not met & set(matinee.sql(_WAITING_SINCE, since=ended))

    eventually(is_moving, _PATIENCE_SECONDS)
    first = time.time() - ended
    eventually(is_over, _PATIENCE_SECONDS)
    return first, time.time() - ended


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("inputs", 300), ("rounds", 2), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    random = Random(options.seed)
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    with (
        running(detector=random_yolo(), host_rates="*=36000") as matinee,
        served_inputs(matinee, options.inputs, options.seed) as inputs,
    ):
        calm = calm_run(matinee, inputs, _PATIENCE_SECONDS)
        mishaps = Mishaps(matinee, random)

        def timed(name: str) -> Callable[[], None]:
            def strike() -> None:
                times[name].append(resumption(matinee, mishaps.every()[name]))
                print(name, *(f"{each:.1f}" for each in times[name][-1]), file=sys.stderr)

            return strike

        names = list(mishaps.every()) * options.rounds
        random.shuffle(names)
        stormy = stormy_run(mishaps, inputs, [timed(name) for name in names])

    report.header("Fault", "Work goes on after, s", "All that it met goes on after, s")
    for name in mishaps.every():
        report.row(name, *(f"{max(each):.0f}" for each in zip(*times[name], strict=True)))
    found = stormy.faults_beside(calm)
    done = sum(each["state"] == "done" for each in calm.results)
    print(f"\n{len(inputs)} inputs, {done} of them good, {calm.trailers} trailers: {found}")
    print(f"Extra attempts: {stormy.extra_attempts}, for {mishaps.crashes} pool children killed")
    slowest = max(max(pair) for each in times.values() for pair in each)
    report.conclude(
        {f"none {name}": not count for name, count in found.items()}
        | {
            "no attempt used by an outage": stormy.extra_attempts <= mishaps.crashes,
            f"resuming within {TARGET_SECONDS} s": slowest <= TARGET_SECONDS,
        }
    )


if __name__ == "__main__":
    main()
