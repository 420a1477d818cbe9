import json
from itertools import count

import pytest
from sqlalchemy import func, select, update
from typer.testing import CliRunner

from matinee.cli.footage import app
from matinee.service.overlapping import copies, overlaps
from schemas.errors import MatineeError
from schemas.findings import Analysis, Mark, Shot
from schemas.records import Entry, Film
from storage import footage, tables, trailers
from storage.database import transaction
from tasks.indexes.footage import update as index
from tests.storage.driving import do
from tests.workers.footage.made_up import cut, places, shot, still
from workers.footage.landmarks import MOST_DIFFERING, probes

A, B, C, D = map(shot, range(4))


def publish(trailer_id, fingerprint, *, card=None, revision=1):
    shots = [Shot(**card, transition=None, keyframe="", mark=Mark.CARD)] if card else []
    features = {"fingerprints": {"vectors": fingerprint.vectors, "revision": revision}}
    do(index, trailer_id, Analysis(duration=fingerprint.duration, shots=shots), features)


@pytest.fixture
def add(empty_servers):
    numbers = count(1)

    def add(*shots, film=None, **options):
        number = next(numbers)
        link, film = f"https://films.example/{number}.mp4", Film(external_id=film)
        [trailer_id] = do(trailers.new_ids, 1)
        entry = Entry(location=link, title=f"Cut {number}", film=film)
        do(trailers.create, {trailer_id: entry}, trailers.Terms())
        if shots:
            publish(trailer_id, cut(*shots, noise=0.05 + number / 200), **options)
        return trailer_id

    return add


def test_overlaps_come_largest_share_first_without_the_unrelated(add):
    asked, teaser, _, copy = add(A, B, C), add(D, B[10:20]), add(D), add(A, B, C)
    found = overlaps(str(asked))
    assert [(each.id, each.is_copy) for each in found] == [(copy, True), (teaser, False)]
    assert (found[1].title, found[1].duration, found[1].other_share) == ("Cut 2", 4, 0.25)
    assert places(found[1]) == [(4, 5, 3, 4)]


def test_the_index_offers_only_trailers_with_like_pictures(add):
    reusing, _ = add(D, A[:10]), add(B, C)
    assert do(footage.candidates, probes(cut(A)), MOST_DIFFERING, 10) == [reusing]


def test_a_shared_card_is_no_overlap(add):
    asked = add(A, D, card={"start": 3, "end": 6})
    add(B, D, card={"start": 3, "end": 6})
    assert overlaps(str(asked)) == []


def test_fingerprints_of_different_revisions_are_not_compared(add):
    old, new = add(A), add(A, revision=2)
    assert overlaps(str(old)) == []
    assert copies([old, new]) == [[old], [new]]


def test_a_film_answers_with_its_newest_fingerprinted_trailer(add):
    other = add(B)
    for shots in (A,), (B,), ():
        add(*shots, film="tt1")
    assert [each.id for each in overlaps("ext:tt1")] == [other]


def test_publishing_again_replaces_the_fingerprint(add):
    changed, like_old, like_new = add(A), add(A), add(B)
    publish(changed, cut(B))
    assert [each.id for each in overlaps(str(changed))] == [like_new]
    assert do(footage.candidates, probes(cut(A)), MOST_DIFFERING, 10) == [like_old]


def test_a_takedown_erases_the_fingerprint(add):
    do(trailers.remove, [add(A)])
    with transaction() as db:
        for table in tables.footage.fingerprints, tables.footage.landmarks:
            assert db.scalar(select(func.count()).select_from(table)) == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"state": "running"}, "still being analysed"),
        ({"state": "failed", "error": "It is cut short."}, "It is cut short"),
        ({"state": "done"}, "no fingerprint yet. Run `matinee reanalyse"),
    ],
)
def test_a_trailer_without_a_fingerprint_says_why(add, columns, message):
    trailer_id = add()
    with transaction() as db:
        db.execute(update(tables.trailers).values(columns))
    with pytest.raises(MatineeError, match=message):
        overlaps(str(trailer_id))


def test_copies_are_grouped_in_the_order_given(add):
    video, reordered, picture, unfinished = add(A, B), add(B, A), add(still(7)), add()
    same_video, same_picture, other_picture = add(A, B), add(still(7)), add(still(8))
    asked = [same_picture, video, unfinished, reordered, picture, other_picture, same_video]
    groups = [[same_picture, picture], [video, same_video], [unfinished], [reordered]]
    assert copies(asked) == [*groups, [other_picture]]
    assert copies([]) == []


def test_a_verdict_on_copies_does_not_outlive_the_fingerprints(add):
    changed, other = add(A, B), add(A, B)
    assert copies([changed, other]) == [[changed, other]]
    publish(changed, cut(B, A))
    assert copies([changed, other]) == [[changed], [other]]


def test_the_command_prints_a_table_or_json(add):
    asked, teaser = add(A, B), add(D, B)
    assert "3.0-6.0 = 3.0-6.0" in CliRunner().invoke(app, [str(asked)]).stdout
    [found] = json.loads(CliRunner().invoke(app, [str(asked), "--json"]).stdout)
    assert (found["id"], found["title"], found["share"]) == (teaser, "Cut 2", 0.5)
    assert found["spans"] == [{"start": 3, "end": 6, "other_start": 3, "other_end": 6}]
