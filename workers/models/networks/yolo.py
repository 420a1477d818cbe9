"""An Ultralytics detector."""

import torch
from PIL import Image
from torch import Tensor

from workers.models.networks import DetectorNetwork, Normalise

# The defaults of Ultralytics' own `predict`.
_SIDE = 640
_MIN_SCORE = 0.25
_MAX_OVERLAP = 0.7


class Yolo(DetectorNetwork):
    def __init__(self, name: str, weights: str) -> None:
        open_image = Image.open
        from ultralytics import YOLO

        Image.open = open_image  # Ultralytics swaps in one that pip-installs when a file is bad
        loaded = YOLO(weights)
        if loaded.task != "detect":
            raise ValueError(f"{name} is a model for the task '{loaded.task}', not a detector")
        super().__init__(
            labels=list(loaded.names.values()),
            side=int(torch.tensor(loaded.overrides.get("imgsz", _SIDE)).max()),
            min_score=_MIN_SCORE,
            max_overlap=_MAX_OVERLAP,
        )
        self.normalise = Normalise((0, 0, 0), (1, 1, 1))
        self.yolo = loaded.model.float().eval().fuse(verbose=False)
        self.head = self.yolo.model[-1]
        self.head.export = self.head.dynamic = self.head.xyxy = True

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        found = self.yolo(self.normalise(pictures)).float()
        if self.head.end2end:
            boxes, scores, classes = found[..., :4], found[..., 4], found[..., 5].long()
        else:
            boxes = found[:, :4].transpose(1, 2)
            scores, classes = found[:, 4:].max(dim=1)
        x, y = boxes[..., 0::2] / pictures.shape[2], boxes[..., 1::2] / pictures.shape[1]
        return torch.stack([x, y], dim=-1).flatten(2), scores, classes
