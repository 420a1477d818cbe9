import numpy as np
import pytest

from tests.media import panning
from workers.analysis.colour import ColourAnalyser

COLOUR = ColourAnalyser(setup=None)


def rgb(swatch):
    return tuple(bytes.fromhex(swatch.hex[1:]))


def test_a_picture_of_two_colours(analyse):
    picture = np.full((180, 320, 3), (200, 40, 40), np.uint8)
    picture[:, 240:] = (40, 40, 200)
    colour = analyse(picture, COLOUR)[0].colour

    assert [swatch.share for swatch in colour.palette] == pytest.approx([0.75, 0.25], abs=0.01)
    assert rgb(colour.palette[0]) == pytest.approx((200, 40, 40), abs=2)
    assert rgb(colour.palette[1]) == pytest.approx((40, 40, 200), abs=2)
    assert colour.histogram.red[200 // 16] == pytest.approx(0.75, abs=0.01)
    assert colour.histogram.green[40 // 16] == pytest.approx(1)
    assert colour.saturation == pytest.approx(0.8, abs=0.02)


def test_half_white_and_half_black_has_full_contrast_and_no_saturation(analyse):
    picture = np.zeros((180, 320, 3), np.uint8)
    picture[:, 160:] = 255
    colour = analyse(picture, COLOUR)[0].colour
    tone = colour.brightness, colour.contrast, colour.saturation
    assert tone == pytest.approx((0.5, 1, 0), abs=0.01)


def test_shots_count_by_their_length_and_black_ones_do_not(analyse):
    dark = [frame // 2 for frame in panning(2, 75)]
    black = [np.zeros_like(dark[0])] * 50
    analysis, _ = analyse([*panning(1, 25), *black, *dark], COLOUR)
    first, _, last = (shot.colour.brightness for shot in analysis.shots)
    assert [shot.mark for shot in analysis.shots] == [None, "black", None]
    assert analysis.colour.brightness == pytest.approx((first + 3 * last) / 4, abs=0.005)


def test_a_trailer_with_nothing_but_black_still_has_features(analyse):
    analysis, blocks = analyse(np.zeros((90, 160, 3), np.uint8), COLOUR)
    assert analysis.colour.palette[0].hex == "#000000"
    assert all(np.isfinite(block).all() and block.any() for block in blocks.values())
