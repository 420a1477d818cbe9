from itertools import count

import pytest

from schemas.pipeline import Priority
from schemas.records import Entry, Film
from storage.trailers import Terms
from tasks.intake import enter_links
from tests.storage.driving import do


@pytest.fixture
def new_trailer(empty_servers):
    """Puts a link in the backlog. Unless a host is named, each has its own."""
    numbers = count()

    def create(priority=Priority.BATCH, host=None, **film):
        number = next(numbers)
        link = f"https://{host or f'films{number}.example'}/{number}.mp4"
        entry = Entry(location=link, film=Film(**film))
        [trailer_id] = do(enter_links, [entry], Terms(priority))
        return trailer_id

    return create
