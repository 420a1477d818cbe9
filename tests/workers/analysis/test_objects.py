import numpy as np
import pytest

from schemas.settings import settings
from tests.media import BIKES, panning, write_video
from tests.tiny_yolo import backdrop, draw
from workers.analysis.analyser import Setup
from workers.analysis.objects import ObjectAnalyser
from workers.models import detector_choice
from workers.video.decode import decode


def test_yolo_gives_boxes_in_the_whole_frame_and_screen_time(analyse, setup):
    def shot(seed, label, seconds):
        picture = draw(backdrop(seed, 240, 180), label, (0.5, 0.25, 0.85, 0.7))
        return [np.pad(picture, [(0, 0), (40, 40), (0, 0)])] * (25 * seconds)

    analysis, _ = analyse(shot(1, "box", 3) + shot(2, "ball", 1), ObjectAnalyser(setup))
    [box], [ball] = (each.objects for each in analysis.shots)
    assert (box.label, ball.label) == ("box", "ball")
    assert box.box == pytest.approx((0.5, 0.25, 0.7625, 0.7), abs=0.06)
    assert [(each.label, each.seconds, each.share) for each in analysis.objects] == [
        ("box", 3, 0.75),
        ("ball", 1, 0.25),
    ]


def test_a_frame_a_second_is_looked_at_and_one_in_every_shot(tmp_path, setup):
    analyser, samples = ObjectAnalyser(setup), []
    file = write_video(tmp_path / "a.mp4", [*panning(1, 100), *panning(2, 5), *panning(3, 50)])
    decode(file, lambda span: samples.extend(analyser.sample(span)))
    assert [sample.shot for sample in samples] == [0, 0, 0, 0, 1, 2, 2]


def test_nothing_found_is_an_empty_result(analyse, setup):
    analysis, blocks = analyse(np.zeros((90, 160, 3), np.uint8), ObjectAnalyser(setup))
    assert analysis.objects == analysis.shots[0].objects == []
    assert not any(block.any() for block in blocks.values())


def test_detr_finds_what_is_in_real_footage(analyse):
    detr = detector_choice.named(detector_choice.DETR, settings().cache)
    analysis, _ = analyse(BIKES, ObjectAnalyser(Setup(settings().cache, detr)))
    assert {each.label for each in analysis.objects[:3]} == {"person", "bicycle", "car"}
