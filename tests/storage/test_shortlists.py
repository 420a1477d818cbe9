import numpy as np
import pytest
from sqlalchemy import select, text

from matinee.service.searching import by_shot
from storage import migrations, moments, shortlists, trailers
from storage.database import snapshot, transaction
from storage.tables.search import sketches
from tasks.indexes.moments import update
from tests.matinee.service.shots import AXES, near, shots_with, trailer
from tests.storage.driving import do

pytestmark = pytest.mark.usefixtures("empty_servers")


@pytest.fixture
def ids(empty_servers, monkeypatch):
    """Of a catalogue that counts as large. Each shot is a take, and like the first."""
    small = {"SHORTEST": 16, "WORTHWHILE": 10, "TAKES_PER_RESULT": 3, "BLOCK": 60}
    for name, value in small.items():
        monkeypatch.setattr(shortlists, name, value)
    monkeypatch.setattr(shortlists, "_ROWS_AT_ONCE", 1)
    cosines = np.random.default_rng(0).permutation(np.linspace(0.1, 0.8, 240))
    shots = [near(0, cosine, axis) for axis, cosine in enumerate(cosines, 1)]
    return [trailer(AXES[0]), *(trailer(*each) for each in np.split(np.array(shots), 6))]


def found(own, count=2):
    return [(each.id, each.shot) for each in by_shot(str(own), 0, count)]


def shortlist(own, count=2):
    with snapshot() as db:
        version = moments.shots_of(db, [own])[own][0].version
        return shortlists.of(db, version, AXES[0].tolist(), count, wants_cards=False)


def test_a_large_catalogue_answers_as_an_exact_scan_does_for_any_count(ids):
    assert (len(shortlist(ids[0])[0]), shortlist(ids[0], 10**30)) == (16, None)
    exact = found(ids[0], 10**30)
    assert len(exact) == 69  # those above the floor
    for count in (0, 1, 3, 20):
        assert found(ids[0], count) == exact[:count]


def test_a_search_follows_what_is_published_replaced_and_removed(ids):
    own, (best, *rest) = ids[0], found(ids[0], 10**30)
    new = trailer(near(0, 0.95, 300))
    assert found(own) == [(new, 0), best]
    do(update, new, *shots_with([AXES[300], near(0, 0.95, 301)]))
    assert found(own) == [(new, 1), best]
    do(trailers.remove, [new, best[0]])
    assert found(own) == [each for each in rest if each[0] != best[0]][:2]
    caught_up = shortlist(own)
    shortlists._copies.clear()  # as in a process that has just started
    assert caught_up
    assert shortlist(own) == caught_up


def test_a_trailer_that_commits_after_a_later_one_is_not_missed(ids):
    slow = trailer(AXES[300])
    with transaction() as db:
        update(db, slow, *shots_with([near(0, 0.99, 300)]))
        quick = trailer(near(0, 0.95, 301))
        assert found(ids[0], 1) == [(quick, 0)]
    assert found(ids[0]) == [(slow, 0), (quick, 0)]


def test_cards_one_long_take_and_other_versions_crowd_nothing_out(ids):
    before = found(ids[0])
    cards = trailer(*[AXES[0]] * 20, marks=dict.fromkeys(range(20), "card"))
    trailer(*[AXES[0]] * 20, versions={"actions": "old"})
    assert found(ids[0]) == before
    do(trailers.remove, [cards])
    static = trailer(*[AXES[0]] * 20)
    assert found(ids[0], 3) == [(static, 0), *before]


def test_a_catalogue_that_has_become_small_is_not_held_in_memory(ids):
    assert found(ids[0])
    assert shortlists._copies
    do(trailers.remove, ids[2:])
    assert found(ids[0])
    assert not shortlists._copies


def test_an_upgrade_sketches_the_shots_that_are_there():
    vectors = np.random.default_rng(0).choice([-0.0625, 0, 0.0625], (3, 512))
    trailer(*vectors, vectors[2], marks={0: "black", 1: "card"})
    trailer(AXES[0], versions={"actions": "old"})
    query = select(*sketches.c["trailer_id", "version", "shots"]).order_by(sketches.c.trailer_id)
    with transaction() as db:
        published = db.execute(query).all()
        db.execute(text("DROP TABLE sketches; DROP INDEX ix_moments_version"))
        db.execute(text("UPDATE alembic_version SET version_num = '0014'"))
        migrations.upgrade(db, "0015")
        assert db.execute(query).all() == published
        db.rollback()
