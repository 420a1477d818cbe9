"""From pictures to the grids of features that the captioner attends to."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from PIL import Image

from workers.arrays import Array
from workers.models.runner import Recipe, Runner, Tensors

RECIPE = Recipe(
    "resnet18-grid-1",
    "workers.models.networks.resnet:ResNetGrid",
    ("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf"),
)

_SIZE = (224, 224)  # stretched and not cropped, so that a grid lies over the whole picture
_QUALITY = 92
_BATCH = 4


def shrunk(rgb: Array) -> bytes:
    """A JPEG of all that the encoder would see of this picture."""
    jpeg = io.BytesIO()
    _resized(Image.fromarray(rgb)).save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def grids(runner: Runner, jpegs: Iterable[bytes]) -> Iterator[Array]:
    """For each picture: rows, columns and features, in half precision."""
    pictures = (np.asarray(_resized(Image.open(io.BytesIO(jpeg)))) for jpeg in jpegs)

    def batches() -> Iterator[tuple[None, Tensors]]:
        while batch := list(islice(pictures, _BATCH * runner.batch_scale)):
            yield None, (np.stack(batch),)

    for _, (features,) in runner.run(batches()):
        yield from features.astype(np.float16)


def _resized(image: Image.Image) -> Image.Image:
    return image.convert("RGB").resize(_SIZE, Image.Resampling.BILINEAR)
