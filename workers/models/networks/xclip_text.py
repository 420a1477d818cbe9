"""X-CLIP's text encoder alone."""

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoTokenizer, XCLIPModel

from workers.models import hub
from workers.models.networks import Network


class XClipTextNetwork(Network):
    """Takes the tokens of one text, unpadded."""

    mask: Tensor

    def __init__(self, name: str, revision: str) -> None:
        super().__init__()
        folder = hub.snapshot(name, revision)
        xclip = XCLIPModel.from_pretrained(folder)
        self.text, self.projection = xclip.text_model, xclip.text_projection
        longest = self.text.config.max_position_embeddings
        # The library builds its mask for the traced length only.
        self.register_buffer("mask", torch.full((1, 1, longest, longest), -torch.inf).triu(1))
        tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
        self.facts = {"tokenizer": tokenizer.to_str(), "longest": longest}
        self.shapes = [[1, -1]]

    def example(self) -> tuple[Tensor, ...]:
        return (torch.zeros(1, 5, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor, ...]:
        length = tokens.shape[1]
        states = self.text.embeddings(tokens)
        for layer in self.text.encoder.layers:
            states = layer(states, self.mask[..., :length, :length])
        return (normalize(self.projection(self.text.final_layer_norm(states[:, -1])).float()),)
