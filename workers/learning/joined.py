"""Version 0: the feature blocks, joined. It needs no training and no catalogue statistics."""

import numpy as np

from workers.arrays import Array, Arrays, unit


def join(blocks: Arrays) -> Array:
    """A unit vector. A missing block is all zeros, and the others share its weight."""
    return unit(np.concatenate([blocks[name] for name in sorted(blocks)]))


def masked(blocks: Arrays, layout: Arrays, comparable: set[str]) -> Arrays:
    """Blocks in another edition's `layout`, with zeros unless their analyser is `comparable`."""
    return {
        name: blocks[name] if name.partition(".")[0] in comparable else np.zeros_like(like)
        for name, like in layout.items()
    }
