"""Top-1 action accuracy on Kinetics-400 clips, through the whole pipeline.

    python -m benchmarks.actions

A video's action is the best label over all its shots, weighted by their duration. X-CLIP may have
been trained on these clips, so the figure checks the pipeline and not the model.
"""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import report
from benchmarks.inputs import data, random_yolo
from benchmarks.installation import running

TARGET = 0.75


def best_action(trailer: Any) -> str:
    weights: dict[str, float] = defaultdict(float)
    for shot in trailer["shots"]:
        for action in shot["actions"]:
            weights[action["label"]] += action["score"] * (shot["end"] - shot["start"])
    return max(weights, key=weights.__getitem__)


def main() -> None:
    folder = data("actions")
    with (folder / "labels.csv").open() as labels:
        truth = {row["file"]: row["label"] for row in csv.DictReader(labels)}
    with running(detector=random_yolo()) as matinee:
        matinee.run("add", folder, "--wait")
        found = matinee.json("export")
    top_1 = fmean(best_action(each) == truth[Path(each["source"]).name] for each in found)
    report.header("Clips", "Shots", "Top-1")
    report.row(len(found), sum(len(each["shots"]) for each in found), f"{top_1:.3f}")
    report.conclude({f"top-1 of {TARGET}": top_1 >= TARGET})


if __name__ == "__main__":
    main()
