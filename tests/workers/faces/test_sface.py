"""What goes to and comes from OpenCV, whose networks are stood in for."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from workers.faces import finding
from workers.faces.sface import SFace

LANDMARKS = [120, 70, 160, 70, 140, 90, 125, 110, 155, 110]


@pytest.fixture
def seen(monkeypatch):
    """What OpenCV's two classes are given. The detector answers with the rows in `seen.rows`."""
    seen = SimpleNamespace(rows=None)

    def detect(bgr):
        seen.searched = bgr
        return 1, seen.rows

    def align(image, row):
        seen.landmarks = row[0, 4:14]
        return image[:112, :112]

    def feature(bgr):
        seen.described = bgr
        return np.array([[3, 4]], np.float32)

    for name, made in {
        "FaceDetectorYN": SimpleNamespace(detect=detect),
        "FaceRecognizerSF": SimpleNamespace(alignCrop=align, feature=feature),
    }.items():
        monkeypatch.setattr(cv2, name, SimpleNamespace(create=lambda *_, made=made: made))
    return seen


def test_rows_are_scaled_back_to_the_picture_and_colours_go_in_as_bgr(seen):
    red = np.full((640, 1280, 3), (255, 0, 0), np.uint8)
    recogniser = SFace(["detector", "describer"])
    assert finding.faces_in(red, recogniser) == []

    seen.rows = np.array([[96, 32, 96, 96, *LANDMARKS, 0.95]], np.float32)
    [found] = finding.faces_in(red, recogniser)
    assert found.box == pytest.approx((0.15, 0.1, 0.3, 0.4))
    assert seen.landmarks.tolist() == [2 * each for each in LANDMARKS]
    assert seen.searched.shape == (640, 640, 3)
    assert seen.searched[0, 0].tolist() == seen.described[0, 0].tolist() == [0, 0, 255]
    assert np.frombuffer(found.vector, finding.VECTOR) == pytest.approx([0.6, 0.8])
