from sqlalchemy import select

from storage import labels, tables
from storage.database import transaction
from tests.matinee.service.shelf import stocked
from tests.storage.driving import do
from tests.viewings import Viewing, save


def test_a_film_has_changed_once_its_viewers_or_its_fans_have_grown_enough(empty_servers):
    def changes(viewers, rating):
        before = do(labels.digests)
        save([Viewing(str(viewer), film, rating=rating) for viewer in viewers])
        return len(do(labels.digests) - before)

    stocked(2)
    with transaction() as db:
        film = db.scalar(select(tables.films.c.external_id))
    assert changes(range(30), rating=1) == 1
    assert changes([30], rating=1) == 0
    assert changes(range(40, 60), rating=0) == 1
    assert changes(range(40, 60), rating=1) == 1
