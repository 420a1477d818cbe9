"""DETR's F1 on COCO images, through the whole pipeline.

    python -m benchmarks.objects

A box is right if it has the label of an unclaimed true box and overlaps it by an IoU of 0.5.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks import report
from benchmarks.inputs import data
from benchmarks.installation import running
from workers.models.detector_choice import DETR

TARGET = 0.5
LEAST_OVERLAP = 0.5

Box = Sequence[float]


def true_boxes() -> dict[str, list[tuple[str, Box]]]:
    coco = json.loads(data("coco/annotations/instances_val2017.json").read_text())
    labels = {each["id"]: each["name"] for each in coco["categories"]}
    images = {each["id"]: each for each in coco["images"]}
    boxes: dict[str, list[tuple[str, Box]]] = {each["file_name"]: [] for each in images.values()}
    for each in coco["annotations"]:
        if not each["iscrowd"]:
            image, (x, y, width, height) = images[each["image_id"]], each["bbox"]
            sides = (image["width"], image["height"]) * 2
            box = [a / b for a, b in zip((x, y, x + width, y + height), sides, strict=True)]
            boxes[image["file_name"]].append((labels[each["category_id"]], box))
    return boxes


def overlap(first: Box, second: Box) -> float:
    def area(box: Box) -> float:
        return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)

    shared = area([*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:])])
    return shared / (area(first) + area(second) - shared)


def main() -> None:
    truth = true_boxes()
    with running(detector=DETR) as matinee:
        matinee.run("add", data("coco/val2017"), "--wait")
        stills = matinee.json("export")
    right = found = expected = 0
    for still in stills:
        unclaimed, objects = truth[Path(still["source"]).name], still["shots"][0]["objects"]
        expected, found = expected + len(unclaimed), found + len(objects)
        for each in objects:
            fits = [
                overlap(each["box"], box) * (label == each["label"]) for label, box in unclaimed
            ]
            if max(fits, default=0) >= LEAST_OVERLAP:
                del unclaimed[fits.index(max(fits))]
                right += 1
    f1 = 2 * right / (found + expected)
    report.header("Images", "Precision", "Recall", "F1")
    report.row(len(stills), f"{right / found:.3f}", f"{right / expected:.3f}", f"{f1:.3f}")
    report.conclude({f"F1 of {TARGET}": f1 >= TARGET})


if __name__ == "__main__":
    main()
