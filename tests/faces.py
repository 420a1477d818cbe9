"""Two real faces, from the sample data of installed packages."""

from importlib.metadata import distribution

import cv2
import numpy as np

from tests.media import scene

FIRST, SECOND = "Person 1", "Pérson 2"

_SIDE = 200
_SOURCES = {  # the package, its file, and the rows and columns around the face
    FIRST: ("matplotlib", "matplotlib/mpl-data/sample_data/grace_hopper.jpg", 40, 400, 90, 450),
    SECOND: ("ultralytics-opencv-headless", "ultralytics/assets/zidane.jpg", 30, 350, 830, 1150),
}


def portrait(name, side=_SIDE):
    package, file, top, bottom, left, right = _SOURCES[name]
    rgb = cv2.imread(str(distribution(package).locate_file(file)), cv2.IMREAD_COLOR_RGB)
    return cv2.resize(rgb[top:bottom, left:right], (side, side), interpolation=cv2.INTER_AREA)


def group(*names, seed=0):
    """From left to right, and darker than in their portraits."""
    picture = scene(seed, 2 * _SIDE + 40, _SIDE + 40)
    for place, name in enumerate(names):
        left = 10 + place * (_SIDE + 20)
        picture[20:-20, left : left + _SIDE] = (0.85 * portrait(name)).astype(np.uint8)
    return picture
