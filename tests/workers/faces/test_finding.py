import numpy as np
import pytest

from benchmarks.inputs import dlib_faces
from schemas.errors import BadInputError
from tests.faces import FIRST, SECOND, group, portrait
from tests.media import scene
from workers.faces import finding, loading, pictures


@pytest.fixture(scope="module")
def recogniser():
    return loading.load(loading.identify(dlib_faces()), None)


@pytest.mark.parametrize(
    ("picture", "reason"), [(scene(1), "No face"), (group(FIRST, SECOND), "2 faces")]
)
def test_a_headshot_needs_exactly_one_face(recogniser, picture, reason):
    with pytest.raises(BadInputError, match=reason):
        finding.headshot_vector(pictures.to_jpeg(picture), recogniser)


def test_a_small_face_is_found_but_not_described(recogniser, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_FACE", 150)
    [found] = finding.faces_in(portrait(FIRST), recogniser)
    assert found.vector is None
    with pytest.raises(BadInputError, match="too small"):
        finding.headshot_vector(pictures.to_jpeg(portrait(FIRST)), recogniser)


def test_a_face_that_fills_the_picture_is_found_with_its_box_inside_it(recogniser):
    [found] = finding.faces_in(np.ascontiguousarray(portrait(FIRST)[55:160, 55:145]), recogniser)
    assert found.vector
    assert 0 <= min(found.box) < 0.2
    assert 0.8 < max(found.box) <= 1
