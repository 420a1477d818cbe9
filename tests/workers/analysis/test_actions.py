import cv2
import numpy as np
import pytest

from tests.media import BUNNY, CARPHONE, panning, scene
from workers.analysis.actions import FRAME_PRICE, ActionAnalyser, clip_of
from workers.video.picture import Picture
from workers.video.reader import Video
from workers.video.spans import Span


@pytest.fixture(scope="module")
def actions(setup):
    return ActionAnalyser(setup)


def span_of(frames):
    pictures = [Picture.from_rgb(frame, number / 12) for number, frame in enumerate(frames)]
    return Span(0, 0, len(frames) / 12, pictures)


def test_a_clip_is_eight_frames_spread_over_a_moving_shot():
    clip = clip_of(span_of(panning(1, 24, step=30)), FRAME_PRICE)
    assert clip.times == pytest.approx([number / 12 for number in range(1, 24, 3)])
    assert clip.pixels.shape == (8, 224, 224, 3)


def test_frames_that_do_not_differ_are_kept_once():
    clip = clip_of(span_of([scene(1)] * 12 + [scene(2)] * 12), FRAME_PRICE)
    assert (len(clip.times), len(clip.pixels)) == (8, 2)
    assert len(set(clip.times[:4])) == len(set(clip.times[4:])) == 1


def test_a_cartoon_is_taken_for_animation(analyse, actions):
    analysis, _ = analyse(BUNNY, actions)
    scores = [genre.score for genre in analysis.predicted_genres]
    assert analysis.predicted_genres[0].label == "Animation"
    assert scores == sorted(scores, reverse=True)
    assert (len(scores), sum(scores)) == (18, pytest.approx(1, abs=0.001))


def test_a_title_card_is_marked_and_changes_no_pooled_feature(analyse, actions):
    footage = [picture.rgb((192, 144)) for picture in Video(CARPHONE)][:25]
    card = np.zeros_like(footage[0])
    cv2.putText(card, "THIS SUMMER", (25, 78), cv2.FONT_HERSHEY_DUPLEX, 0.7, (255, 255, 255))
    analysis, blocks = analyse(footage + [card] * 75, actions)
    _, plain_blocks = analyse(footage, actions)

    assert [shot.mark for shot in analysis.shots] == [None, "card"]
    for name, block in blocks.items():
        assert block @ plain_blocks[name] == pytest.approx(block @ block, rel=0.01)
