"""Trains a very small YOLO to find red boxes and blue balls: python -m tests.tiny_yolo FILE."""

import sys
from pathlib import Path

import cv2
import numpy as np

import workers  # noqa: F401  (keeps Ultralytics offline)

SIDE = 96
LABELS = {0: "box", 1: "ball"}
_STEPS, _BATCH = 250, 16
_ARCHITECTURE = """
nc: 2
backbone:
  - [-1, 1, Conv, [8, 3, 2]]
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Conv, [32, 3, 1]]
head:
  - [[-1], 1, Detect, [nc]]
"""


def draw(picture, label, box):
    """Paint an object onto `picture`, in a box given as shares of it."""
    left, top, right, bottom = np.round(np.multiply(box, picture.shape[1::-1] * 2)).astype(int)
    if label == "box":
        picture[top:bottom, left:right] = (220, 30, 30)
    else:
        centre = (left + right) / 2, (top + bottom) / 2
        cv2.ellipse(
            picture, (centre, (float(right - left), float(bottom - top)), 0), (30, 30, 220), -1
        )
    return picture


def backdrop(seed, width=SIDE, height=SIDE):
    grey = np.random.default_rng(seed).integers(70, 190, (6, 6, 1), np.uint8)
    return cv2.resize(grey.repeat(3, axis=2), (width, height))


def train(weights):
    import torch
    from ultralytics import YOLO
    from ultralytics.cfg import get_cfg

    torch.manual_seed(0)
    random = np.random.default_rng(0)
    weights.with_suffix(".yaml").write_text(_ARCHITECTURE)
    yolo = YOLO(weights.with_suffix(".yaml"), task="detect")
    network = yolo.model.train().requires_grad_(True)
    arguments, network.args, network.names = network.args, get_cfg(), LABELS
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=_STEPS)
    for _ in range(_STEPS):
        classes, sizes = random.integers(2, size=_BATCH), random.uniform(0.2, 0.55, (_BATCH, 2))
        corners = random.uniform(0, 1 - sizes)
        pictures = [
            draw(backdrop(random), LABELS[label], [*corner, *corner + size])
            for label, corner, size in zip(classes, corners, sizes, strict=True)
        ]
        batch = {
            "img": torch.tensor(np.array(pictures)).permute(0, 3, 1, 2) / 255,
            "cls": torch.tensor(classes).float()[:, None],
            "bboxes": torch.tensor(np.hstack([corners + sizes / 2, sizes])).float(),
            "batch_idx": torch.arange(_BATCH).float(),
        }
        optimiser.zero_grad()
        network.loss(batch)[0].sum().backward()
        optimiser.step()
        schedule.step()
    network.args, network.criterion = arguments, None
    yolo.ckpt = {"train_args": {"imgsz": SIDE, "task": "detect"}}
    yolo.save(weights)


if __name__ == "__main__":
    train(Path(sys.argv[1]))
