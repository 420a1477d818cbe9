"""Version 0: the feature blocks, joined. It needs no training and no catalogue statistics."""

from collections.abc import Container

import numpy as np

from workers.arrays import Array, Arrays, unit


def join(blocks: Arrays) -> Array:
    """Unit vectors. A missing block is all zeros, and the others share its weight."""
    return unit(np.concatenate([blocks[name] for name in sorted(blocks)], axis=-1))


def analyser_of(name: str) -> str:
    return name.partition(".")[0]


def masked(blocks: Arrays, layout: Arrays, comparable: Container[str]) -> Arrays:
    """Blocks in another edition's `layout`, with zeros unless their analyser is `comparable`."""
    return {
        name: blocks[name] if analyser_of(name) in comparable else np.zeros_like(like)
        for name, like in layout.items()
    }
