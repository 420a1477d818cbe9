import numpy as np
import pytest

from schemas.people import Candidate
from workers.faces.finding import VECTOR
from workers.faces.matching import Gallery


def at(place):
    return np.array([place, 1], VECTOR).tobytes()


GALLERY = Gallery([(9, at(10)), (7, at(0)), (8, at(1.5)), (7, at(20))], limit=1)


def names(*faces):
    return {face: naming.person_id for face, naming in GALLERY.name(faces).items()}


def face(number, place, picture=(1, 0), **said):
    return Candidate(number, picture, at(place), **said)


@pytest.mark.parametrize(
    ("place", "person"),
    [(0.1, 7), (20.5, 7), (10.9, 9), (11.1, None), (0.72, None), (0.78, None), (0.85, 8)],
)
def test_a_face_is_named_if_it_is_near_one_person_and_clearly_further_from_others(place, person):
    assert names(face(1, place)).get(1) == person


def test_the_score_falls_from_one_to_a_half_at_the_limit():
    named = GALLERY.name([face(1, 10), face(2, 11, (1, 1))])
    assert [named[1].score, named[2].score] == [1, 0.5]


def test_in_one_picture_only_the_nearer_of_two_faces_gets_the_name():
    assert names(face(1, 10.5), face(2, 10.1), face(3, 10.5, (1, 1))) == {2: 9, 3: 9}


def test_a_confirmed_face_keeps_its_name_from_the_others():
    assert names(face(1, 10), face(2, 0, confirmed_as=9)) == {}


def test_a_rejected_name_is_neither_given_nor_replaced_by_the_next_best():
    assert names(face(1, 0.6, rejected=[7])) == {}


def test_a_rejected_person_is_no_rival():
    assert names(face(1, 0.78, rejected=[7])) == {1: 8}


def test_nothing_is_named_without_vectors():
    assert names(Candidate(1, (1, 0), None)) == {}
    assert Gallery([], limit=1).name([face(1, 0)]) == {}


def test_a_face_between_two_like_headshots_is_nearer_than_to_either():
    between = Gallery([(1, at(100)), (1, at(101))], limit=1).name([face(1, 100.5)])
    assert between[1].score == pytest.approx(1, abs=0.01)
