"""Pretrained networks, wrapped to take 8-bit RGB pictures and to give float32 results."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

transformers.logging.set_verbosity_error()

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Network(nn.Module):
    facts: dict[str, Any]  # as JSON
    shapes: list[list[int]]  # of the inputs, with -1 for what varies

    def example(self) -> tuple[Tensor, ...]:
        raise NotImplementedError


class DetectorNetwork(Network):
    """Gives candidates: boxes as x1, y1, x2, y2 in 0-1, their scores, and their classes."""

    def __init__(self, labels: list[str], side: int, min_score: float, max_overlap: float) -> None:
        super().__init__()
        self.facts = {
            "labels": labels,
            "side": side,
            "min_score": min_score,
            "max_overlap": max_overlap,
        }
        self.shapes = [[-1, -1, -1, 3]]

    def example(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, 256, 320, 3, dtype=torch.uint8),)


class Normalise(nn.Module):
    """From pictures as they are stored to the tensor that a network was trained on."""

    offset: Tensor
    scale: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("offset", 255 * torch.tensor(mean).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / 255 / torch.tensor(std).view(1, 3, 1, 1))

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures.permute(0, 3, 1, 2).to(self.scale.dtype) - self.offset) * self.scale
