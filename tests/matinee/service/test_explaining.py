import pytest

from matinee.service.explaining import reasons
from schemas.findings import Label
from schemas.moments import Reasons, ShotPair
from tests.matinee.service.shots import AXES, near, trailer

pytestmark = pytest.mark.usefixtures("empty_servers")


def test_the_three_best_pairs_are_given_without_black_shots_or_cards():
    marks, skiing = {0: "black", 1: "card"}, [Label(label="skiing", score=0.5)]
    own = trailer(*AXES[:6], marks=marks, actions=skiing)
    likes = [near(5, 0.9, 10), near(4, 0.85, 11), near(3, 0.95, 12), near(2, 0.88, 13)]
    other = trailer(*AXES[:2], *likes, actions=skiing)
    found = reasons(own, [other])[other]
    assert [(pair.own_shot, pair.other_shot) for pair in found.shots] == [(3, 4), (5, 2), (2, 5)]
    best = ShotPair(own_shot=3, own_start=6, other_shot=4, other_start=8, score=0.9502)
    assert (found.shots[0], found.actions) == (best, ["skiing"])
    assert reasons(other, [own])[own].shots[0].score == best.score


def test_unlike_incomparable_and_unknown_trailers_get_no_reasons():
    own = trailer(AXES[0])
    others = [trailer(AXES[1]), trailer(AXES[0], versions={"actions": "old"}), 10**9]
    assert reasons(own, others) == dict.fromkeys(others, Reasons())
    assert reasons(10**9, [own]) == {own: Reasons()}
