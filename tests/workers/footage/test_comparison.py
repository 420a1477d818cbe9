import numpy as np
import pytest

from tests.workers.footage.made_up import cut, places, shot, still
from workers.footage.comparison import compare, gist, may_be_copies

A, B, C, D = map(shot, range(4))


def test_trimmed_and_reordered_pieces_are_placed_on_both_timelines():
    sharing = compare(cut(C[10:20], D, A[5:25]), cut(A, B, C))
    assert places(sharing) == [(0, 1, 7, 8), (4, 6, 0.5, 2.5)]
    assert (sharing.share, sharing.other_share) == pytest.approx((1 / 2, 1 / 3), abs=0.001)


@pytest.mark.parametrize(
    ("shots", "is_copy"),
    [((A, B, C), True), ((A[3:], B, C), True), ((B, A, C), False), ((A, B), False)],
    ids=["whole", "trimmed", "reordered", "shorter"],
)
def test_a_copy_has_nearly_all_of_the_footage_in_the_same_order(shots, is_copy):
    one, other = cut(*shots, noise=0.15), cut(A, B, C)
    assert compare(one, other).is_copy == compare(other, one).is_copy == is_copy


def test_a_second_of_a_static_shot_matches_only_a_second():
    frozen = shot(5, 10, pace=0)
    sharing = compare(cut(frozen), cut(A, frozen[:10], B))
    assert sharing.share == pytest.approx(0.1)


def test_a_piece_that_is_used_twice_is_found_twice():
    sharing = compare(cut(A, D, A[:20]), cut(B, A))
    assert places(sharing) == [(0, 3, 3, 6), (6, 8, 3, 5)]
    assert (sharing.share, sharing.other_share) == (5 / 8, 1 / 2)


def test_a_card_does_not_count_even_if_only_one_trailer_has_it_marked():
    marked, unmarked = cut(A, D, B, marked=[(3, 6)]), cut(A, D, B, noise=0.15)
    for sharing in compare(marked, unmarked), compare(unmarked, marked):
        assert places(sharing) == [(0, 3, 0, 3), (6, 9, 6, 9)]
        assert (sharing.share, sharing.other_share, sharing.is_copy) == (1, 1, True)


def test_trailers_with_nothing_to_see_share_nothing():
    black = cut(np.zeros_like(A))
    sharing = compare(black, black)
    assert (sharing.spans, sharing.share, sharing.is_copy) == ([], 0, False)


def test_a_still_matches_its_copy_but_not_a_video():
    assert compare(cut(still(1)), cut(still(1), noise=0.15)).is_copy
    assert not compare(cut(still(1)), cut(still(2))).spans
    assert not compare(cut(A[:1]), cut(A)).spans


def test_a_long_video_is_one_span_though_it_is_compared_in_blocks():
    film = [shot(seed, 10) for seed in range(22)]
    assert places(compare(cut(*film), cut(shot(99), *film))) == [(0, 220, 3, 223)]


def test_gists_tell_which_trailers_may_be_copies():
    gists = {5: gist(cut(A, B)), 6: gist(cut(C, D)), 7: gist(cut(A, B, noise=0.2))}
    assert may_be_copies(gists) == {(5, 7), (7, 5)}
