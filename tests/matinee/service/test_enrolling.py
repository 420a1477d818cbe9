"""People and their faces on real servers, with the follow-up run in this process."""

import threading
from functools import partial
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from benchmarks.inputs import dlib_faces
from matinee.service import browsing, enrolling, faces, library, people, searching
from schemas.errors import BadInputError
from schemas.findings import Kind
from schemas.library import Selection
from schemas.people import Introduction, SeenFace
from schemas.pipeline import Folder, FollowUp, Output
from schemas.settings import settings
from storage import bucket, captions, follow_ups, models, moments, pointer, stages
from storage import faces as stored_faces
from storage.database import transaction
from tasks import faces as finding
from tasks import features
from tasks import follow_ups as turns
from tests.faces import FIRST, SECOND, group, portrait
from tests.matinee.service.shots import AXES, trailer
from tests.media import scene, write_still
from tests.storage.driving import do
from workers.captions.words import SLOT
from workers.faces import loading, pictures
from workers.search.queries import Sought
from workers.video.shots import Transition
from workers.video.timeline import Timeline


def use_models(monkeypatch, folder):
    chosen = settings().model_copy(update={"faces": folder})
    monkeypatch.setattr(enrolling, "settings", lambda: chosen)


@pytest.fixture
def enrol(empty_servers, tmp_path, monkeypatch):
    use_models(monkeypatch, dlib_faces())

    def enrol(name, *photos, **said):
        files = [
            write_still(tmp_path / f"{number}.png", each)
            for number, each in enumerate(photos or [portrait(name)])
        ]
        return enrolling.enrol([(Introduction(name=name, **said), files)])[0]

    return enrol


@pytest.fixture
def video(empty_servers, monkeypatch):
    """Publishes a trailer with a two-second shot for each keyframe."""
    monkeypatch.setattr(stages, "outputs", lambda _, id: {"decode": Output(Folder(id, 1), "1")})

    def publish(*keyframes):
        count = len(keyframes)
        trailer_id = trailer(*AXES[:count], duration=2 * count)
        cuts = [Transition(2 * shot, 2 * shot, "cut") for shot in range(1, count)]
        timeline = Timeline(Kind.VIDEO, (440, 240), 2 * count, cuts, [False] * count)
        features.save(folder := Folder(trailer_id, 1), timeline.to_arrays())
        for shot, rgb in enumerate(keyframes):
            bucket.put(features.keyframe_key(folder, shot), pictures.to_jpeg(rgb))
        return str(trailer_id)

    return publish


def work():
    while people.work().waiting:
        turns.take_turn(FollowUp.FACES)


def names(reference):
    return [{each.name for each in shot.people} for shot in browsing.show(reference).shots]


def counted(rows):
    with transaction() as db:
        return db.scalar(text(f"SELECT count(*) FROM {rows}"))


def test_enrolling_tags_the_catalogue_and_later_needs_only_the_stored_vectors(enrol, video):
    reference = video(group(FIRST, SECOND), scene(1), group(FIRST))
    enrolling.enrol([(Introduction(name=SECOND), [])])
    assert people.work().waiting == 0

    enrol(FIRST, description="The lead")
    work()
    found = browsing.show(reference)
    assert [(each.faces, len(each.people)) for each in found.shots] == [(2, 1), (0, 0), (1, 1)]
    assert [(e.name, e.description, e.seconds) for e in found.cast] == [(FIRST, "The lead", 4)]
    assert found.shots[2].people[0].time == 5
    assert found.shots[0].people[0].box[2] < 0.5

    enrol(SECOND)
    assert people.work().waiting == 0
    assert names(reference) == [{FIRST, SECOND}, set(), {FIRST}]
    assert [each.shot for each in searching.by_text(f"{FIRST} and {SECOND}")] == [0]
    assert {each.shot for each in searching.by_text(FIRST.lower())} == {0, 2}
    video(scene(2))
    totals = [library.shelf(Selection(person=each)).total for each in (SECOND, "Nobody", None)]
    assert totals == [1, 0, 2]


def test_the_rest_of_a_search_orders_a_persons_shots_and_adds_none(enrol, video, monkeypatch):
    trailer_id = int(video(group(FIRST), scene(1), group(FIRST)))
    enrol(FIRST)
    work()
    version = do(moments.shots_of, [trailer_id])[trailer_id][0].version
    reader = SimpleNamespace(text={"rides": Sought(AXES[1] + AXES[2], 0.5, 1, False)}.get)
    monkeypatch.setattr(searching, "_reader", lambda: (reader, version))
    assert [each.shot for each in searching.by_text(f"{FIRST} rides")] == [2, 0]


def test_a_refused_photo_stops_no_other_and_alone_adds_nobody(enrol):
    done = enrol(FIRST, scene(1), portrait(FIRST), portrait(FIRST))
    assert (len(done.person.photos), len(done.refused)) == (1, 1)
    assert enrol(SECOND, scene(1)).person is None


def test_adding_someone_again_changes_only_what_is_given(empty_servers):
    def add(name, **said):
        person = enrolling.enrol([(Introduction(name=name, **said), [])])[0].person
        return person.name, person.description, person.aliases

    add("Pérson 2", description="The lead", aliases=["Two"])
    assert add(" PE\u0301RSON  2", aliases=["Second"]) == ("Pérson 2", "The lead", ["Second"])
    assert add("Pérson 2", description="") == ("Pérson 2", None, ["Second"])


def test_removal_erases_a_persons_vectors_and_the_last_one_erases_all(enrol, video):
    reference = video(group(FIRST, SECOND))
    first, second = (enrol(name).person for name in (FIRST, SECOND))
    work()
    enrolling.remove(first.id)
    assert names(reference) == [{SECOND}]
    assert counted("headshots") == counted("faces WHERE vector IS NOT NULL") == 1

    again = enrol(FIRST).person
    work()
    assert names(reference) == [{FIRST, SECOND}]
    faces.confirm(browsing.show(reference).shots[0].people[0].face)
    for person in (again, second):
        enrolling.remove(person.id)
    assert [counted(each) for each in ("faces", "headshots", "face_model", "follow_ups")] == [0] * 4


def test_a_face_that_two_people_resembled_is_not_left_to_the_other(enrol, video):
    reference = video(group(FIRST))
    first = enrol(FIRST).person
    enrol("Their double", portrait(FIRST))
    work()
    enrolling.remove(first.id)
    assert (names(reference), counted("faces WHERE vector IS NOT NULL")) == ([set()], 0)


def test_a_confirmation_does_not_pass_to_a_face_in_another_keyframe(enrol, video):
    reference = video(group(FIRST))
    enrol(FIRST)
    work()
    [confirmed] = browsing.show(reference).shots[0].people
    faces.confirm(confirmed.face)
    other = SeenFace(0, 0, 1.5, 0.25, confirmed.box, None)
    do(stored_faces.replace, int(reference), [other], [0, 0.5, 2])
    assert counted("faces WHERE is_confirmed AND shot = 1") == counted("faces") - 1 == 1


def test_someone_confirmed_in_two_shots_that_become_one_is_not_two_people(empty_servers):
    trailer_id, box = trailer(AXES[0], duration=2), (0, 0, 0.5, 0.5)
    enrolling.enrol([(Introduction(name=name), []) for name in (FIRST, SECOND)])
    seen = [SeenFace(shot, shot, shot + 1, shot + 0.5, box, None) for shot in range(2)]
    do(stored_faces.replace, trailer_id, seen, [0, 1, 2])
    for unknown in browsing.show(str(trailer_id)).shots[0].unknown_faces:
        faces.confirm(unknown.face, FIRST)
    do(stored_faces.replace, trailer_id, [], [0, 2])
    assert [each.shot for each in searching.by_text(FIRST)] == [0]
    assert searching.by_text(f"{FIRST} and {SECOND}") == []
    assert browsing.show(str(trailer_id)).shots[0].caption == f"{FIRST} is seen."

    do(pointer.want, *do(models.every))
    do(lambda db: db.execute(text("UPDATE models SET captioner = 'house'")))
    styles = {1: [SLOT, " waves"], 2: [SLOT, " hugs", f" {SLOT}"]}
    written = [captions.Written("", count, words, b"") for count, words in styles.items()]
    do(captions.save_written, trailer_id, "house", written)
    assert browsing.show(str(trailer_id)).shots[0].caption == f"{FIRST} waves"


def test_verdicts_outlast_a_change_of_model(enrol, video, tmp_path, monkeypatch):
    reference = video(group(FIRST, SECOND))
    enrol(FIRST)
    enrolling.enrol([(Introduction(name=SECOND), [])])
    work()
    [shot] = browsing.show(reference).shots
    matched, unknown = shot.people[0].face, shot.unknown_faces[0].face
    faces.reject(matched)
    faces.confirm(unknown, SECOND)
    with pytest.raises(BadInputError, match="same picture"):
        faces.confirm(matched, SECOND)

    for name in loading.DlibResNet.FILES:
        (tmp_path / name).write_bytes((dlib_faces() / name).read_bytes() + b"\0")
    use_models(monkeypatch, tmp_path)
    enrolling.change_model(pytest.fail)
    assert counted("faces WHERE vector IS NOT NULL") == 0
    work()
    assert counted("faces WHERE vector IS NOT NULL") == 2
    assert names(reference) == [{SECOND}]
    assert {each.name for each in faces.confirm(matched, FIRST).people} == {FIRST, SECOND}


def test_a_worker_without_the_model_says_why_and_a_retry_tries_again(enrol, video, monkeypatch):
    reference = video(group(FIRST))
    enrol(FIRST)
    with monkeypatch.context() as elsewhere:
        lacking = settings().model_copy(update={"faces": settings().home})
        elsewhere.setattr(finding, "settings", lambda: lacking)
        work()
    assert "MATINEE_FACES" in people.work().warnings[0]
    do(follow_ups.retry, None)
    work()
    assert (names(reference), people.work().warnings) == ([{FIRST}], [])


def test_a_first_enrolment_waits_for_a_trailer_that_is_being_published(enrol, video):
    first = threading.Thread(target=partial(enrol, FIRST))
    with transaction() as publishing:
        assert not finding.are_wanted(publishing)
        first.start()
        while first.is_alive() and not counted("pg_locks WHERE NOT granted"):
            first.join(0.05)
        video(scene(1))
    first.join()
    with transaction() as db:
        assert follow_ups.standing(db, FollowUp.FACES).waiting == 1
