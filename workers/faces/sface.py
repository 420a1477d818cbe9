"""The default: YuNet finds faces and SFace describes them, both through OpenCV."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from workers.arrays import Array, unit
from workers.faces.pictures import scaled
from workers.faces.recogniser import Outline, Recogniser

REPOSITORIES = ("opencv/face_detection_yunet", "opencv/face_recognition_sface")  # one for each file

_SIDE = 640  # the file's input has this fixed shape, which not every engine of OpenCV will change


class SFace(Recogniser):
    FAMILY = "sface"
    FILES = ("face_detection_yunet_2023mar.onnx", "face_recognition_sface_2021dec.onnx")
    # A cosine of 0.5. OpenCV's 0.363 is for comparing two photos, not one with many people's.
    LIMIT = 1.0

    def __init__(self, files: Sequence[Path]) -> None:
        detector, describer = map(str, files)
        self._detector = cv2.FaceDetectorYN.create(detector, "", (_SIDE, _SIDE))
        self._describer = cv2.FaceRecognizerSF.create(describer, "")

    def detect(self, rgb: Array) -> list[Outline]:
        """YuNet knows faces of up to about 300 pixels, so a close-up may need a second look."""
        return self._within(rgb, _SIDE) or self._within(rgb, _SIDE // 3)

    def _within(self, rgb: Array, longest: int) -> list[Outline]:
        scale = min(longest / max(rgb.shape), 1)
        small, square = scaled(rgb, scale), np.zeros((_SIDE, _SIDE, 3), np.uint8)
        square[: small.shape[0], : small.shape[1]] = small[..., ::-1]
        # A row is x, y, width and height, five landmarks, and a score.
        rows: Array | None = self._detector.detect(square)[1]
        return [
            Outline(np.r_[row[:2], row[:2] + row[2:4]], row[4:14])
            for row in ([] if rows is None else rows / scale)
        ]

    def embed(self, rgb: Array, face: Outline) -> Array:
        row = np.r_[face.corners, face.landmarks, 1].astype(np.float32)  # only landmarks are read
        aligned = self._describer.alignCrop(rgb, row[None])
        return unit(self._describer.feature(cv2.cvtColor(aligned, cv2.COLOR_RGB2BGR)).ravel())
