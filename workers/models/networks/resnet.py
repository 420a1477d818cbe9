"""A ResNet from timm without its classifier, which says what is in each part of a picture."""

import json

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from workers.captions.encoding import SIDE
from workers.models import hub
from workers.models.networks import IMAGENET_MEAN, IMAGENET_STD, Network, Normalise


class ResNetGrid(Network):
    def __init__(self, name: str, revision: str) -> None:
        super().__init__()
        folder = hub.snapshot(name, revision)
        resnet = timm.create_model(json.loads((folder / "config.json").read_text())["architecture"])
        resnet.load_state_dict(load_file(folder / "model.safetensors"))
        stages = dict(resnet.named_children())
        early = ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2")
        self.normalise = Normalise(IMAGENET_MEAN, IMAGENET_STD)
        self.early = nn.Sequential(*(stages[each] for each in early))
        self.late = nn.Sequential(stages["layer3"], stages["layer4"])
        self.facts = {}
        self.shapes = [[-1, SIDE, SIDE, 3]]

    def example(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, SIDE, SIDE, 3, dtype=torch.uint8),)

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        # The last stage knows what things are, but has lost much of their colour and place.
        early = self.early(self.normalise(pictures))
        both = torch.cat([nn.functional.avg_pool2d(early, 4), self.late(early)], dim=1)
        return (both.permute(0, 2, 3, 1).float(),)
