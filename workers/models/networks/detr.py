"""DETR, or a detector of its family, from transformers."""

import torch
from torch import Tensor
from transformers import AutoModelForObjectDetection

from workers.models import hub
from workers.models.networks import IMAGENET_MEAN, IMAGENET_STD, DetectorNetwork, Normalise

_SIDE = 640
_MIN_SCORE = 0.8
_MAX_OVERLAP = 1.0  # DETR learns not to repeat a box


class Detr(DetectorNetwork):
    def __init__(self, name: str, revision: str) -> None:
        detr = AutoModelForObjectDetection.from_pretrained(hub.snapshot(name, revision))
        if detr.config.model_type != "detr":
            raise ValueError(f"it is a {detr.config.model_type}, and only DETR is supported")
        names = detr.config.id2label
        super().__init__([names[i] for i in range(len(names))], _SIDE, _MIN_SCORE, _MAX_OVERLAP)
        self.normalise = Normalise(IMAGENET_MEAN, IMAGENET_STD)
        self.detr = detr

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        found = self.detr(pixel_values=self.normalise(pictures))
        # The last class is "nothing here".
        scores, classes = found.logits.float().softmax(dim=-1)[..., :-1].max(dim=-1)
        centres, sizes = found.pred_boxes.float().chunk(2, dim=-1)
        return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1), scores, classes
