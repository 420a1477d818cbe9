"""dlib's HOG detector and ResNet, for those who have installed dlib. It finds frontal faces."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from schemas.errors import ModelUnavailableError
from workers.arrays import Array
from workers.faces.pictures import scaled
from workers.faces.recogniser import Outline, Recogniser

_SEARCHED_SIDE, _MOST_ENLARGED = 1600, 2  # the detector sees no face under 80 pixels
_BORDER = 40  # nor one that fills the picture


class DlibResNet(Recogniser):
    FAMILY = "dlib"
    FILES = ("shape_predictor_5_face_landmarks.dat", "dlib_face_recognition_resnet_model_v1.dat")
    # dlib's own 0.6 is for comparing two photos. Among many people, it names strangers.
    LIMIT = 0.44

    def __init__(self, files: Sequence[Path]) -> None:
        try:
            import dlib
        except ImportError:
            raise ModelUnavailableError(
                "These face models need dlib. Install it beside Matinee: pip install dlib-bin"
            ) from None
        self._rectangle = dlib.rectangle
        self._detector = dlib.get_frontal_face_detector()
        self._aligner = dlib.shape_predictor(str(files[0]))
        self._describer = dlib.face_recognition_model_v1(str(files[1]))

    def detect(self, rgb: Array) -> list[Outline]:
        scale = min(_SEARCHED_SIDE / max(rgb.shape), _MOST_ENLARGED)
        padded = np.pad(scaled(rgb, scale), [(_BORDER, _BORDER), (_BORDER, _BORDER), (0, 0)])
        found = ([e.left(), e.top(), e.right(), e.bottom()] for e in self._detector(padded))
        return [Outline((np.array(corners) - _BORDER) / scale) for corners in found]

    def embed(self, rgb: Array, face: Outline) -> Array:
        rgb = np.ascontiguousarray(rgb)
        landmarks = self._aligner(rgb, self._rectangle(*map(round, face.corners.tolist())))
        return np.array(self._describer.compute_face_descriptor(rgb, landmarks))
