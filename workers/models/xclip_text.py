"""X-CLIP's text side, which puts a phrase in the space of the shots' vectors."""

from collections.abc import Iterable

import numpy as np
from tokenizers import Tokenizer

from workers.arrays import Array
from workers.models.runner import Recipe, Runner
from workers.models.xclip import NAME, REVISION

RECIPE = Recipe(
    "xclip-text-1", "workers.models.networks.xclip_text:XClipTextNetwork", (NAME, REVISION)
)


class XClipText:
    def __init__(self, network: Runner) -> None:
        self._network = network
        self._tokenizer = Tokenizer.from_str(network.facts["tokenizer"])
        self._tokenizer.enable_truncation(network.facts["longest"])

    def read(self, texts: Iterable[str]) -> Array:
        """A unit vector for each. What goes past the model's 75 tokens is ignored."""
        batches = ((text, (np.array([self._tokenizer.encode(text).ids]),)) for text in texts)
        return np.concatenate([vectors for _, (vectors,) in self._network.run(batches)])
