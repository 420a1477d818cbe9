from datetime import UTC, datetime

from schemas.records import Film
from schemas.viewings import Viewing
from storage import films, marks, viewings
from tests.storage.driving import do

MONDAY, FRIDAY = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 5, tzinfo=UTC)


def fans():
    return sorted(len(digests) // 8 for _, digests in viewings.fans())


def test_importing_twice_changes_nothing(new_trailer):
    new_trailer(external_id="6")
    rows = [Viewing("a", "6"), Viewing("a", "6"), Viewing('b,"\n\\.', "6", MONDAY, 0.7, 0.9)]
    first, second = viewings.save(rows), viewings.save(rows)
    assert (first.viewings, first.viewers, first.added) == (2, 2, 2)
    assert second == first.model_copy(update={"added": 0})
    assert fans() == [2]


def test_disliked_and_abandoned_viewings_are_kept_but_make_no_fans(new_trailer):
    new_trailer(external_id="6")
    tally = viewings.save(
        [
            Viewing("fan", "6", rating=0.6, fraction=0.5),
            Viewing("critic", "6", rating=0.5, fraction=0.1),
            Viewing("sleeper", "6", fraction=0.49),
        ]
    )
    assert (tally.added, tally.disliked, tally.abandoned, fans()) == (3, 1, 1, [1])
    assert viewings.save([Viewing("critic", "6")]).updated == 0
    assert viewings.save([Viewing("sleeper", "6", fraction=1)]).updated == 1
    assert fans() == [2]


def test_a_viewers_last_rating_counts_and_a_short_second_look_does_not(new_trailer):
    new_trailer(external_id="6")
    viewings.save([Viewing("a", "6", MONDAY, fraction=1), Viewing("a", "6", FRIDAY, fraction=0.1)])
    viewings.save([Viewing("b", "6", MONDAY, 0.2), Viewing("b", "6", FRIDAY, 0.9)])
    viewings.save([Viewing("c", "6", MONDAY, 0.9), Viewing("c", "6", FRIDAY, 0.2)])
    assert fans() == [2]


def test_viewings_wait_for_their_film(new_trailer):
    tally = viewings.save([Viewing("a", "7"), Viewing("b", "7")])
    assert (tally.unknown, tally.unknown_films, fans()) == (2, 1, [])
    new_trailer(external_id="7")
    assert fans() == [2]


def test_marks_follow_a_trailer_into_its_film(new_trailer):
    loose, other = new_trailer(), new_trailer()
    (loose_film, _), (other_film, _) = (do(films.of_trailer, each) for each in (loose, other))
    do(marks.save, other_film, loose_film, is_good=False)
    do(films.describe, loose, Film(external_id="6"))
    assert do(marks.every) == [(other_film, do(films.of_trailer, loose)[0], False)]
