"""From pictures to the grids of features that the captioner attends to."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from workers.arrays import Array
from workers.batching import batched
from workers.models.runner import Recipe, Runner

RECIPE = Recipe(
    "resnet18-grid-2",
    "workers.models.networks.resnet:ResNetGrid",
    ("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf"),
)

SIDE = 160  # half the work of the 224 that it was trained at

_STORED_SIDE = 224  # enough for a larger encoder, since the original is not kept
_QUALITY = 92
_BATCH = 4


def shrunk(rgb: Array) -> bytes:
    """A small JPEG, from which the picture's grid can be made again."""
    jpeg = io.BytesIO()
    _resized(Image.fromarray(rgb), _STORED_SIDE).save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def grids(runner: Runner, jpegs: Iterable[bytes]) -> Iterator[Array]:
    """For each picture: rows, columns and features, in half precision."""
    pictures = (np.asarray(_resized(Image.open(io.BytesIO(jpeg)), SIDE)) for jpeg in jpegs)
    batches = ((None, (np.stack(each),)) for each in batched(pictures, _BATCH * runner.batch_scale))
    for _, (features,) in runner.run(batches):
        yield from features.astype(np.float16)


def _resized(image: Image.Image, side: int) -> Image.Image:
    """Stretched and not cropped, so that a grid lies over the whole picture."""
    return image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR)
