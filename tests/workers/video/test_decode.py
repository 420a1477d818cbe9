import cv2
import numpy as np
import pytest

from tests.media import BIKES, panning, scene, write_still, write_video
from workers.video.decode import decode, keyframe
from workers.video.packs import PackWriter, frames_of, read_pack
from workers.video.picture import WHOLE
from workers.video.timeline import Timeline


def decoded(file, known=None):
    spans = []
    return decode(file, spans.append, known), spans


def test_spans_hold_only_their_own_shots_pictures(tmp_path):
    frames = [*panning(1, 50), *panning(2, 4), *panning(3, 46)]
    timeline, spans = decoded(write_video(tmp_path / "a.mp4", frames))
    assert timeline.edges == pytest.approx([0, 2, 2.16, 4])
    assert [span.shot for span in spans] == [0, 1, 2]
    assert all(span.start <= each.time < span.end for span in spans for each in span.pictures)


def test_a_long_shot_comes_in_spans_of_ten_seconds(tmp_path):
    frames = panning(1, 310, step=1, width=160, height=90)
    timeline, spans = decoded(write_video(tmp_path / "a.mp4", frames, rate=10))
    assert timeline.transitions == []
    assert [(span.start, span.opens_shot) for span in spans] == [
        (0, True),
        (10, False),
        (20, False),
    ]
    assert spans[-1].end == pytest.approx(31)


def test_a_picture_that_stays_on_screen_fills_the_spans_after_it(tmp_path):
    file = write_video(tmp_path / "a.mkv", [scene(1)] * 3, times=[0, 0.04, 40])
    _, spans = decoded(file)
    assert [span.start for span in spans] == [0, 10, 20, 30]
    assert all(span.pictures for span in spans)


def test_known_transitions_give_the_same_spans_again():
    timeline, spans = decoded(BIKES)
    again, same_spans = decoded(BIKES, Timeline.from_arrays(timeline.to_arrays()).transitions)
    assert again == timeline
    assert len(spans) == 6
    assert [[p.time for p in s.pictures] for s in same_spans] == [
        [p.time for p in s.pictures] for s in spans
    ]


@pytest.mark.parametrize(("rows", "columns"), [(24, 0), (0, 40), (0, 0)])
def test_black_bars_are_cropped(tmp_path, rows, columns):
    inner = panning(1, 10, width=320 - 2 * columns, height=180 - 2 * rows)
    frames = [np.pad(frame, [(rows, rows), (columns, columns), (0, 0)]) for frame in inner]
    _, [span] = decoded(write_video(tmp_path / "a.mp4", frames))
    expected = columns / 320, rows / 180, 1 - columns / 320, 1 - rows / 180
    assert span.region == pytest.approx(expected, abs=0.01)


def test_a_title_on_black_is_neither_black_nor_barred(tmp_path):
    card = cv2.putText(np.zeros((180, 320, 3), np.uint8), "SOON", (120, 95), 0, 0.6, (255,) * 3)
    _, [span] = decoded(write_still(tmp_path / "a.png", card))
    assert (span.region, span.is_black) == (WHOLE, False)


def test_a_black_shot_is_marked(tmp_path):
    frames = [*panning(1, 30), *[np.zeros((180, 320, 3), np.uint8)] * 50, *panning(2, 30)]
    timeline, _ = decoded(write_video(tmp_path / "a.mp4", frames))
    assert timeline.is_black == [False, True, False]


def test_a_still_is_one_shot_with_its_picture_as_keyframe(tmp_path):
    timeline, [span] = decoded(write_still(tmp_path / "a.png", scene(1)))
    assert (timeline.kind, timeline.size, timeline.duration) == ("still", (320, 180), 0)
    shown = cv2.imdecode(np.frombuffer(keyframe(span.pictures[0]), np.uint8), cv2.IMREAD_COLOR_RGB)
    assert cv2.absdiff(shown, scene(1)).mean() < 6


def test_a_pack_returns_its_samples_from_several_parts():
    _, spans = decoded(BIKES)
    parts, samples = {}, []
    pack = PackWriter(parts.__setitem__)
    for span in spans:
        samples += (more := list(frames_of(span, 4, 640)))
        pack.add(more)
    pack.finish()

    read = list(read_pack(parts.__getitem__))
    assert len(parts) > 1
    assert len(read) == pytest.approx(40, abs=2)
    for before, after in zip(samples, read, strict=True):
        assert (before.shot, before.times, before.region) == (after.shot, after.times, after.region)
        assert np.array_equal(before.pixels, after.pixels)
