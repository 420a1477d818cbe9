import io

import numpy as np
from PIL import Image

from schemas.settings import settings
from workers.captions.encoding import RECIPE, grids, shrunk
from workers.models import runner


def test_a_grid_covers_the_whole_picture_whatever_its_size():
    plain = np.full((270, 640, 3), 128, np.uint8)
    marked = plain.copy()
    marked[:35, -80:] = 255, 0, 0
    keyframe = io.BytesIO()
    Image.fromarray(marked).save(keyframe, "JPEG")
    jpegs = [shrunk(plain)] * 3 + [shrunk(marked), keyframe.getvalue()]
    *_, blank, taught, met = grids(runner.load(RECIPE, settings().cache), jpegs)
    assert blank.dtype == np.float16
    change = np.square(taught - blank, dtype=np.float32).sum(axis=2)
    row, column = np.unravel_index(change.argmax(), change.shape)
    assert row <= 1
    assert column >= blank.shape[1] - 2
    assert np.square(taught - met, dtype=np.float32).sum() < change.sum() / 4
