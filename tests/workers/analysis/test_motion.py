import cv2
import numpy as np
import pytest

from tests.media import panning, scene
from workers.analysis.motion import MotionAnalyser

MOTION = MotionAnalyser(setup=None)
LEFTWARDS, RIGHTWARDS = 4, 0


def test_a_pan_is_the_cameras_motion(analyse):
    motion = analyse(panning(1, 50, step=2), MOTION)[0].motion
    speed = 2 * 25 / 320
    assert (motion.pan, motion.camera) == pytest.approx((speed, speed), rel=0.05)
    assert max(motion.subject, abs(motion.tilt)) < speed / 10
    assert motion.direction_histogram[LEFTWARDS] > 0.95
    assert sum(motion.magnitude_histogram) == pytest.approx(1, abs=0.001)


def test_a_moving_thing_is_the_subjects_motion(analyse):
    frames = [scene(1) for _ in range(50)]
    for number, frame in enumerate(frames):
        frame[50:130, 3 * number : 3 * number + 80] = scene(2, 80, 80)
    motion = analyse(frames, MOTION)[0].motion
    assert motion.camera < 0.005
    assert motion.subject == pytest.approx(3 * 25 / 320 * 80**2 / (320 * 180), rel=0.4)
    assert np.argmax(motion.direction_histogram) == RIGHTWARDS


def test_a_zoom_is_measured(analyse):
    frames = [
        cv2.warpAffine(scene(1), cv2.getRotationMatrix2D((160, 90), 0, 1.008**n), (320, 180))
        for n in range(40)
    ]
    assert analyse(frames, MOTION)[0].motion.zoom == pytest.approx(0.2, rel=0.15)


def test_cuts_are_not_motion_but_are_pace(analyse):
    lengths = [10] * 10 + [100]
    frames = [frame for seed, count in enumerate(lengths) for frame in [scene(seed)] * count]
    analysis, _ = analyse(frames, MOTION)
    assert max(shot.motion.camera + shot.motion.subject for shot in analysis.shots) < 0.003
    assert analysis.pacing.curve == pytest.approx([0.4] * 5 + [4] * 5)
    assert analysis.pacing.median_shot_length == pytest.approx(0.4)


def test_a_still_has_its_motion_missing(analyse):
    analysis, blocks = analyse(scene(1), MOTION)
    _, video_blocks = analyse(panning(1, 10), MOTION)
    assert (analysis.motion, analysis.pacing, analysis.shots[0].motion) == (None, None, None)
    assert not any(block.any() for block in blocks.values())
    assert [b.shape for b in blocks.values()] == [b.shape for b in video_blocks.values()]


@pytest.mark.parametrize(("width", "height"), [(640, 16), (16, 640), (16, 16)])
def test_odd_shapes_have_motion_too(analyse, width, height):
    assert analyse(panning(1, 10, width=width, height=height), MOTION)[0].motion.camera > 0
