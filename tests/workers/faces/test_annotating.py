import numpy as np
import pytest

from schemas.findings import Appearance
from workers.faces.annotating import annotated

BLANK = np.zeros((200, 400, 3), np.uint8)


def drawn(name, box=(0.25, 0.25, 0.5, 0.5)):
    return annotated(BLANK, [Appearance(name=name, score=0.9, box=box, time=0)])


@pytest.mark.parametrize(("one", "other"), ["éñ", "ễở", "ЖЯ", "λω"])
def test_letters_beyond_ascii_are_drawn_as_themselves(one, other):
    assert (drawn(one) != drawn(other)).any()


def test_a_name_stays_inside_the_picture():
    in_corner = drawn("Person 1", (0.98, 0.9, 1, 1))
    assert in_corner[-10:, :380].any()
    assert not in_corner[:150].any()
