"""What became of each input, in a form that two runs can be compared by."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.installation import Installation, eventually

_INCIDENTAL = ("id", "source", "title", "stages")  # of two copies, either may come first
_AT_REST = """
    SELECT NOT EXISTS (SELECT FROM trailers WHERE state IN ('queued', 'running'))
    AND NOT EXISTS (SELECT FROM cleanups WHERE due_at <= now())
"""


@dataclass(frozen=True)
class Audit:
    results: list[dict[str, Any]]  # for each input: its analysis, its vectors and its objects
    trailers: int
    stuck: int
    orphans: list[str]
    scratch: list[Path]
    extra_attempts: int

    def faults_beside(self, calm: "Audit") -> dict[str, int]:
        pairs = list(zip(self.results, calm.results, strict=True))
        return {
            "lost": sum(not found for found, _ in pairs),
            "stuck": self.stuck,
            "doubled": max(self.trailers - calm.trailers, 0),
            "different from the calm run": sum(found != expected for found, expected in pairs),
            "orphan objects": len(self.orphans),
            "scratch files": len(self.scratch),
        }


def audit(matinee: Installation, ids: Sequence[int], patience: float) -> Audit:
    """Wait until all is at rest. `ids` are what `add` gave for the inputs."""
    eventually(lambda: matinee.sql(_AT_REST)[0][0], patience)
    eventually(lambda: not any((matinee.home / "scratch").glob("*")), 30)
    records = {each["id"]: each for each in matinee.json("export")}
    vectors = dict(matinee.sql("SELECT trailer_id, md5(item::text) FROM vectors"))
    merged = dict(matinee.sql("SELECT former_id, trailer_ids[1] FROM successors"))
    named = {str(token) for (token,) in matinee.sql("SELECT output_token FROM stages")}
    objects, orphans = defaultdict(list), []
    for key in (each.object_name or "" for each in matinee.objects("trailers/")):
        _, owner, token, name = key.split("/", 3)
        if token not in named or name.startswith("packs/"):
            orphans.append(key)
        else:
            # An .npz holds the time at which it was written. Its arrays are in the analysis.
            content = (
                b"" if name.endswith(".npz") else matinee.s3().get_object("matinee", key).read()
            )
            objects[int(owner)].append((name, hashlib.sha256(content).hexdigest()))

    def result(trailer_id: int) -> dict[str, Any]:
        if (record := records.get(trailer_id)) is None:
            return {}
        shots = [{**shot, "keyframe": None} for shot in record["shots"]]
        kept = {name: value for name, value in record.items() if name not in _INCIDENTAL}
        stored = {"vector": vectors.get(trailer_id), "objects stored": sorted(objects[trailer_id])}
        return kept | {"shots": shots} | stored

    return Audit(
        results=[result(merged.get(each, each)) for each in ids],
        trailers=len(records),
        stuck=sum(each["state"] not in ("done", "failed") for each in records.values()),
        orphans=orphans,
        scratch=list((matinee.home / "scratch").glob("*")),
        extra_attempts=sum(
            max(s["attempts"] - 1, 0) for r in records.values() for s in r["stages"]
        ),
    )


def hand_in(matinee: Installation, inputs: Sequence[str]) -> list[int]:
    return [each["id"] for each in matinee.json("add", *inputs, status=None)]


def calm_run(matinee: Installation, inputs: Sequence[str], patience: float) -> Audit:
    """It leaves the installation as empty as it found it."""
    calm = audit(matinee, hand_in(matinee, inputs), patience)
    matinee.empty()
    return calm
