from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, text

from matinee.service.teaching import forget, import_attributes, import_viewings
from schemas.errors import BadInputError
from schemas.viewings import Erasure
from storage import histories, labels, tables, viewers
from storage.database import transaction
from tests.stack import eventually
from tests.storage.driving import do
from tests.viewings import film_counts

pytestmark = pytest.mark.usefixtures("empty_servers")

SEEN = b"viewer,film,time\n17,6,2024-01-01\n17,6,2024-01-02\n17,7,\nann,6,\n"
KNOWN = b"viewer,land,e-mail\n17.0,DE,zoe@example.com\nann,FR,\n"


def names():
    with transaction() as db:
        return sorted(db.scalars(select(tables.viewers.c.name)))


def stamps():
    return do(histories.totals).generation, sum(do(labels.of_viewers))


def test_attributes_add_to_what_is_known_and_only_a_change_calls_for_training():
    report = import_attributes(KNOWN, "known.csv")
    assert (report.viewers, report.attributes, report.identifying) == (2, ["land"], ["e-mail"])
    generation, stamp = stamps()
    import_attributes(KNOWN, "known.csv")
    assert stamps() == (generation, stamp)
    import_viewings(SEEN, "seen.csv")
    assert stamps()[1] == stamp > 0
    import_attributes(b"user,LAND,plan\n17,,free\n", "more.csv")
    assert stamps()[1] > stamp
    found = do(histories.of_viewer, "17").attributes
    assert {name: each.values for name, each in found.items()} == {"land": ["DE"], "plan": ["free"]}


def test_a_forgotten_viewer_is_erased_and_stays_out():
    import_viewings(SEEN, "seen.csv")
    import_attributes(KNOWN, "known.csv")
    before = stamps()
    assert forget([" 17.0", "17", "stranger"]) == Erasure(viewers=1, viewings=3)
    after = stamps()
    assert min(after) > max(before)
    assert (do(histories.totals).seen, film_counts()) == (1, {"6": (1, 1), "7": (0, 0)})

    again = import_viewings(SEEN + b'"=""17""",8,\nstranger,8,\n', "seen.csv")
    assert (again.forgotten, again.viewings, again.viewers, again.unknown_films) == (5, 1, 1, 1)
    assert import_attributes(KNOWN, "known.csv").forgotten == 1
    assert forget(["17"]) == Erasure(viewers=0, viewings=0)
    assert (names(), list(film_counts()), stamps()) == (["ann"], ["6", "7"], after)


def test_imports_that_run_as_a_viewer_is_forgotten_do_not_bring_them_back():
    def waiting():
        with transaction() as db:
            return db.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    with ThreadPoolExecutor() as pool, viewers.changing():
        running = [pool.submit(import_viewings, SEEN, "seen.csv"), pool.submit(forget, ["17"])]
        running += [pool.submit(import_attributes, KNOWN, "known.csv")]
        eventually(lambda: waiting() == len(running))
    assert [each.exception() for each in running] == [None] * 3
    assert (names(), film_counts()["6"]) == (["ann"], (1, 1))


@pytest.mark.parametrize(("typed", "cause"), [(" ", "empty"), ("1.23457E+11", "rounded")])
def test_an_id_that_names_nobody_for_sure_is_refused(typed, cause):
    with pytest.raises(BadInputError, match=cause):
        forget(["ann", typed])
    assert import_viewings(SEEN, "seen.csv").forgotten == 0
