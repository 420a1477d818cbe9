import io
import sys
from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np
import pytest
from sqlalchemy import select, text

from schemas.records import Film
from schemas.viewings import Tally
from storage import dump, films, histories, marks, tables, viewers, viewings
from storage.database import transaction
from tests.storage.driving import do
from tests.viewings import Viewing, film_counts, save

MONDAY, FRIDAY = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 5, tzinfo=UTC)


def fans():
    return [count for _, count in film_counts().values()]


def random_viewings(seed, count):
    times = [None, MONDAY, MONDAY + timedelta(microseconds=1), datetime(1969, 1, 1, tzinfo=UTC)]
    shares = [None, None, 0, 0.4, 0.5, 0.7, 1]
    choose = Random(seed).choice
    return [
        Viewing(*map(choose, ["aBcdéf\tg", "12345", times, shares, shares])) for _ in range(count)
    ]


def everything():
    with transaction() as db:
        kept = tables.viewers, tables.packed_viewings, tables.watched_films
        rows = [sorted(db.execute(select(table))) for table in kept]
        totals = histories.totals(db)
    return rows, totals.viewers, totals.seen, totals.today


def test_importing_twice_changes_nothing(new_trailer):
    new_trailer(external_id="6")
    rows = [Viewing("a", "6"), Viewing("a", "6"), Viewing('b,"\n\\.', "6", MONDAY, 0.7, 0.9)]
    first, totals, second = save(rows), do(histories.totals), save(rows)
    assert (first.viewings, first.viewers, first.added) == (2, 2, 2)
    assert second == first.model_copy(update={"added": 0})
    assert (fans(), do(histories.totals)) == ([2], totals)


def test_disliked_and_abandoned_viewings_are_kept_but_make_no_fans(new_trailer):
    new_trailer(external_id="6")
    tally = save(
        [
            Viewing("fan", "6", rating=0.6, fraction=0.5),
            Viewing("critic", "6", rating=0.5, fraction=0.1),
            Viewing("sleeper", "6", fraction=0.49),
        ]
    )
    assert (tally.added, tally.disliked, tally.abandoned, fans()) == (3, 1, 1, [1])
    assert save([Viewing("critic", "6")]).updated == 0
    assert save([Viewing("sleeper", "6", fraction=1)]).updated == 1
    assert fans() == [2]


def test_a_viewers_last_rating_counts_and_a_short_second_look_does_not(new_trailer):
    new_trailer(external_id="6")
    save([Viewing("a", "6", MONDAY, fraction=1), Viewing("a", "6", FRIDAY, fraction=0.1)])
    save([Viewing("b", "6", MONDAY, 0.2), Viewing("b", "6", FRIDAY, 0.9)])
    save([Viewing("c", "6", MONDAY, 0.9), Viewing("c", "6", FRIDAY, 0.2)])
    assert fans() == [2]


def test_viewings_wait_for_their_film(new_trailer):
    rows = [Viewing("a", "7"), Viewing("b", "7")]
    tally = save(rows)
    assert (tally.unknown, tally.unknown_films, film_counts()) == (2, 1, {"7": (2, 2)})
    new_trailer(external_id="7")
    assert save(rows) == Tally(viewings=2, viewers=2)


def test_in_one_file_the_last_rating_of_a_viewing_counts_and_its_furthest_progress(empty_servers):
    cells = [(0.2, 0.9), (0.8, 0.1), (None, None)]
    assert save([Viewing("a", "6", MONDAY, *each) for each in cells]).viewings == 1
    assert save([Viewing("a", "6", MONDAY, 0.8, 0.9)]).updated == 0
    assert save([Viewing("a", "6", MONDAY, None, 0.1)]).updated == 1
    assert fans() == [0]


def test_a_file_without_rows_changes_nothing(empty_servers):
    assert (save([]), do(histories.totals).generation) == (Tally(), 0)


def test_an_import_that_fails_leaves_nothing(empty_servers, monkeypatch):
    monkeypatch.setattr(viewers, "new_generation", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        save([Viewing("a", "6")])
    assert everything() == ([[], [], []], 0, 0, None)


def test_the_counts_of_films_stay_exact_and_no_id_is_wasted(empty_servers, monkeypatch):
    monkeypatch.setattr(viewings, "_VIEWERS_AT_ONCE", 3)
    for seed in range(4):
        save(random_viewings(seed, 40))
    save([Viewing("late", "6")])
    assert np.ptp(do(histories.read).viewers) == 8
    viewers.forget(["a", "é"])
    found = do(histories.read)
    counted = [
        (np.sum(found.films == film), np.sum(found.is_liked[found.films == film]))
        for film in range(found.films.min(), found.films.max() + 1)
    ]
    assert list(film_counts().values()) == counted


def test_a_backup_with_a_row_for_each_viewing_is_restored_as_they_would_be_imported(empty_servers):
    rows = list({each[:3]: each for each in random_viewings(0, 120)}.values())
    lines = (
        "\t".join(r"\N" if cell is None else str(cell).replace("\t", r"\t") for cell in row)
        for row in rows
    )
    with transaction() as db:
        dump.start_loading(db, "0008")
        dump.read_table(db, "viewings", Viewing._fields, io.BytesIO("\n".join(lines).encode()))
        dump.finish_loading(db, {})
    carried_over = everything()
    with transaction() as db:
        db.execute(text("TRUNCATE viewers, watched_films RESTART IDENTITY CASCADE"))
    assert save(rows).added == len(rows)
    assert everything() == carried_over


def test_marks_follow_a_trailer_into_its_film(new_trailer):
    loose, other = new_trailer(), new_trailer()
    (loose_film, _), (other_film, _) = (do(films.of_trailer, each) for each in (loose, other))
    do(marks.save, other_film, loose_film, is_good=False)
    do(films.describe, loose, Film(external_id="6"))
    assert do(marks.every) == [(other_film, do(films.of_trailer, loose)[0], False)]
