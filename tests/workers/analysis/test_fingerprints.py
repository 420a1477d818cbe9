import numpy as np
import pytest

from benchmarks.overlaps import fingerprinted, shared
from benchmarks.recuts import BLACK, Look, Piece, Reel, encode, render
from tests.media import BIKES, CARPHONE, scene, write_still
from tests.workers.footage.made_up import places
from workers.analysis.fingerprints import FingerprintAnalyser

PLAIN = Look((320, 136), 25, 20)


@pytest.fixture(scope="module")
def reels():
    return {"bikes": Reel.read(BIKES), "phone": Reel.read(CARPHONE)}


@pytest.fixture(scope="module")
def bikes():
    return fingerprinted(BIKES)


@pytest.mark.parametrize(
    "look",
    [Look((240, 180), 30, 30, logo_corner=0), Look((240, 180), 15, 30, True, logo_corner=3)],
    ids=["letterboxed", "stretched"],
)
def test_pieces_are_found_at_another_size_and_rate_under_a_logo(tmp_path, reels, bikes, look):
    pieces = [Piece("bikes", 6, 1), Piece("phone", 0, 1), Piece(BLACK, 0, 1), Piece("bikes", 1, 2)]
    edit = fingerprinted(render(tmp_path / "edit.mp4", pieces, reels, look))
    found = places(shared(edit, bikes))
    assert np.array(found) == pytest.approx(np.array([(0, 1, 6, 7), (3, 5, 1, 3)]), abs=0.21)


def test_a_shot_too_dark_to_show_its_letterbox_is_found(tmp_path, reels):
    dark = [frame // 24 for frame in reels["bikes"].play(np.arange(0, 1, 1 / 25))]
    original = fingerprinted(encode(tmp_path / "a.mp4", dark, PLAIN))
    boxed = fingerprinted(encode(tmp_path / "b.mp4", dark, Look((320, 240), 25, 20)))
    assert shared(boxed, original).is_copy


def test_the_same_logo_on_black_is_no_footage(tmp_path):
    black = [np.zeros((180, 320, 3), np.uint8)] * 25
    video = fingerprinted(encode(tmp_path / "a.mp4", black, Look((320, 180), 25, 20, False, 1)))
    assert len(video) == 10
    assert not video.is_footage.any()


def test_a_still_is_recognised_at_another_size(tmp_path):
    original = fingerprinted(write_still(tmp_path / "a.png", scene(1, 640, 360)))
    smaller = fingerprinted(write_still(tmp_path / "b.jpg", scene(1)))
    another = fingerprinted(write_still(tmp_path / "c.jpg", scene(2)))
    assert shared(original, smaller).is_copy
    assert not shared(original, another).spans


def test_fingerprints_stay_out_of_the_report_and_the_blocks(analyse):
    report, blocks = analyse(scene(1), FingerprintAnalyser(None))
    assert (report.model_extra, report.shots[0].model_extra, blocks) == ({}, {}, {})
