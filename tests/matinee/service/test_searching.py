from concurrent.futures import ThreadPoolExecutor
from functools import cache

import av
import numpy as np
import pytest
from sqlalchemy import func, select

from benchmarks import search
from matinee.service.searching import by_picture, by_shot, by_text
from schemas.errors import BadInputError, NotFoundError
from schemas.findings import Mark
from storage import trailers
from storage.tables.search import moments
from tasks.indexes.moments import update
from tests.matinee.service.shots import AXES, near, shots_with, trailer
from tests.media import BIKES, CARPHONE, write_still
from tests.storage.driving import do

pytestmark = pytest.mark.usefixtures("empty_servers")

analyse = cache(search.analyse)


@pytest.fixture
def footage(empty_servers):
    return [search.publish(file.stem, *analyse(file)) for file in (BIKES, CARPHONE)]


def places(found):
    return [(moment.id, moment.shot) for moment in found]


def test_a_phrase_finds_its_subject_from_any_thread(footage):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(by_text, ["a bicycle", "a man in a car"] * 2))
    assert [moments[0].id for moments in found] == footage * 2
    assert all(0 < moment.score <= 1 for moments in found for moment in moments)


@pytest.mark.parametrize(
    "text", ["a giraffe", "xkcdq wvzzt", "🍕", "pizza\0\ud800", "pizza " * 9999], ids=range(5)
)
def test_what_is_not_there_finds_nothing(footage, text):
    assert by_text(text) == []


@pytest.mark.parametrize("text", ["", " \n", "\0"])
def test_an_empty_phrase_is_refused(footage, text):
    with pytest.raises(BadInputError, match="what to look for"):
        by_text(text)


def test_a_phrase_finds_cards_only_if_it_asks_for_them_and_never_another_version():
    analysis, features = analyse(CARPHONE)
    card = analysis.model_copy(deep=True)
    card.shots[0].mark = Mark.CARD
    card_id = search.publish("card", card, features)
    search.publish("old", analysis, features, actions="old")
    assert by_text("a man in a car") == []
    assert places(by_text("a man in a car, with a title")) == [(card_id, 0)]


def test_a_frame_finds_its_shot_through_black_bars(footage, tmp_path):
    with av.open(BIKES) as video:
        frame = next(frame for frame in video.decode(video=0) if frame.time > 4)
    boxed = np.pad(frame.to_ndarray(format="rgb24"), [(120, 120), (0, 0), (0, 0)])
    [found] = by_picture(write_still(tmp_path / "a.png", boxed), 1)
    assert (found.id, found.title, found.start <= 4 < found.end) == (footage[0], "bikes", True)
    assert by_picture(write_still(tmp_path / "black.png", 0 * boxed)) == []


def test_what_is_no_picture_is_refused(footage, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "words.jpg").write_text("words")
    for file in (BIKES, tmp_path, *tmp_path.iterdir(), tmp_path / "missing.png"):
        with pytest.raises(BadInputError):
            by_picture(file)


def test_a_shot_finds_each_take_once_but_not_itself():
    own = trailer(AXES[0], near(0, 0.7, 1), AXES[2])
    run = [near(0, cosine, 3) for cosine in (0.9, 0.95, 0.91)]
    other = trailer(*run, AXES[0], AXES[0], marks={3: "black", 4: "card"})
    trailer(AXES[0], versions={"actions": "old"})
    for count in (0, 1, 2, 10**30):
        assert places(by_shot(str(own), 0, count)) == [(other, 1), (own, 1)][:count]
    assert by_shot(str(own), 2) == by_shot(str(other), 3) == []
    with pytest.raises(BadInputError, match="negative"):
        by_shot(str(own), 0, -1)


@pytest.mark.parametrize("shot", [-1, 2, 10**30])
def test_a_shot_that_does_not_exist_is_named(shot):
    with pytest.raises(NotFoundError, match="0 to 1"):
        by_shot(str(trailer(*AXES[:2])), shot)


def test_publishing_replaces_a_trailers_rows_and_a_takedown_erases_them():
    def rows():
        return do(lambda db: db.scalar(select(func.count()).select_from(moments)))

    own = trailer(*AXES[:3])
    do(update, own, *shots_with(AXES[:2]))
    assert rows() == 2
    do(trailers.remove, [own])
    assert rows() == 0
