from itertools import count

import pytest

from schemas.pipeline import Priority
from schemas.records import Entry, Film
from storage import identities, plans, trailers
from storage.database import transaction
from tasks.pipeline import PIPELINE


@pytest.fixture
def new_trailer(empty_servers):
    """Puts a link in the backlog."""
    numbers = count()

    def create(priority=Priority.BATCH, **film):
        link = f"https://films.example/{next(numbers)}.mp4"
        with transaction() as db:
            [folder] = trailers.reserve(db, 1)
            entry = Entry(location=link, film=Film(**film))
            trailers.create(db, {folder.trailer_id: entry}, [], forced=False)
            identities.assign(db, {identities.of_link(link): folder.trailer_id})
            plans.start(db, [folder.trailer_id], PIPELINE, priority)
        return folder.trailer_id

    return create
