"""The cycle in this process, on real servers, so that each moment of it can be reached."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import text

from benchmarks import generated, stocking
from matinee.service import browsing, promoting
from schemas.errors import MatineeError, ModelUnavailableError
from schemas.learning import Report
from schemas.records import Film
from storage import analyses, bucket, captions, films, models, pointer, trainings
from storage.database import transaction
from tasks import caption_lessons, serving, train, versions
from tasks.retrain import retrain
from tests.recipes import keep_only_quick_recipes
from tests.storage.driving import do
from workers.learning.learnt import Learnt

MADE = list(generated.films(200))


@pytest.fixture(autouse=True)
def ids(empty_servers, monkeypatch):
    keep_only_quick_recipes(monkeypatch)
    want(objects="1")
    return do(stocking.stock, MADE)


def want(**analysers):
    do(
        pointer.want,
        do(models.untrained, {"actions": "1", "colour": "1", "motion": "1"} | analysers),
    )


def served():
    return do(pointer.hold).served.version


def run(progress=lambda *_: None):
    do(trainings.request, do(pointer.hold).wanted.edition_id)
    retrain(do(trainings.claim), progress)
    return do(trainings.latest)


def once_at(step, action):
    actions = [action]
    return lambda now, _: actions.pop()() if actions and now == step else None


def test_a_trailer_that_arrives_or_leaves_at_any_step_is_as_it_should_be_after_the_swap(ids):
    arrived, steps = [], set()

    def meddle(step, _):
        if step not in steps:
            steps.add(step)
            arrived.extend(do(stocking.stock, MADE[:1], 1000 + len(steps)))
            with transaction() as db:
                db.execute(text("DELETE FROM trailers WHERE id = :id"), {"id": ids.pop()})

    assert run(meddle).promoted
    assert {"Reading the catalogue", "At the gate", "Building vectors"} < steps
    found = browsing.similar(str(ids[0]), 1000)
    assert {each.id for each in found} == {*ids[1:], *arrived}
    assert {each.model for each in found} == {1}


def test_a_pin_holds_against_a_better_candidate_even_if_it_comes_during_the_training():
    outcome = run(once_at("At the gate", lambda: promoting.promote(0)))
    assert (outcome.version, outcome.promoted, served()) == (1, False, 0)
    assert "pinned" in outcome.reason
    promoting.unpin()
    train.train_if_changed()
    assert served() == 2


def test_pruning_spares_the_served_version_and_the_one_before_it(monkeypatch):
    monkeypatch.setattr(models, "KEPT", 2)
    with pytest.raises(MatineeError, match="none to go back to"):
        promoting.rollback()
    edition_id = do(pointer.served).edition_id
    for token in range(-4, 0):
        do(models.create, edition_id, versions.save(token, Learnt(), Report(seed=0)))
    for version in (1, 2):
        promoting.promote(version)
    bucket.put("models/0/weights.safetensors", b"left by a training that was killed")
    run()
    kept = do(models.every)
    assert [each.version for each in kept] == [0, 1, 2, 4, 5]
    assert {key.rpartition("/")[0] + "/" for key in bucket.keys("models/")} == {
        each.folder for each in kept[1:]
    }
    promoting.rollback()
    assert {each.model for each in browsing.similar("ext:0")} == {1}


def test_vectors_follow_a_changed_year(ids):
    for number, trailer_id in enumerate(ids):
        do(
            films.describe,
            trailer_id,
            Film(year=1950 + 10 * generated.GENRES.index(MADE[number].genres[0])),
        )
    run()
    before = browsing.similar("ext:0")
    do(films.describe, ids[0], Film(year=2030))
    assert do(analyses.unencoded, do(pointer.hold).served) == [ids[0]]
    serving.refresh()
    assert browsing.similar("ext:0") != before


def test_a_trained_model_serves_through_a_reanalysis_until_its_successor_is_ready(ids):
    run()
    want(objects="2")
    redone = deepcopy([*MADE, MADE[0]])
    for each in redone:
        each.portrait.blocks["objects.screen_time"] = np.ones(7, np.float32)
    do(stocking.analysed, ids[1:], redone[1:200])
    [newcomer] = do(stocking.stock, redone[200:], 200)
    serving.follow_edition()
    assert do(trainings.waiting)[0] == 0
    serving.refresh()
    assert newcomer in {each.id for each in browsing.similar("ext:0", 1000)}

    do(stocking.analysed, ids[:1], redone[:1])
    for _ in range(2):
        serving.follow_edition()
    assert (do(trainings.waiting)[0], served()) == (1, 1)
    train.train()
    assert (do(trainings.latest).promoted, served()) == (True, 3)

    promoting.rollback()
    serving.follow_edition()
    assert (do(trainings.waiting)[0], served()) == (0, 1)


def test_an_untrained_model_gives_way_only_when_every_trailer_is_reanalysed(ids):
    want(objects="2")
    do(stocking.analysed, ids[1:], MADE[1:])
    serving.follow_edition()
    assert (do(pointer.lacking), served()) == (1, 0)
    do(stocking.analysed, ids[:1], MADE[:1])
    serving.follow_edition()
    assert {each.model for each in browsing.similar("ext:0")} == {1}


def test_the_schedule_trains_only_when_enough_labels_have_changed(ids):
    def versions_after_the_night(relabelled, unlabelled=0):
        for trailer_id in relabelled:
            do(films.describe, trailer_id, Film(genres=["Noir", "Opera"]))
        if unlabelled:
            do(stocking.stock, [replace(MADE[0], genres=[])] * unlabelled, 1000)
        train.train_if_changed()
        return len(do(models.every)) - 1

    assert versions_after_the_night([]) == 1
    assert versions_after_the_night(ids[:9], unlabelled=30) == 1
    assert versions_after_the_night(ids[9:10]) == 2


def test_an_encoder_that_cannot_be_had_costs_only_the_captioner(monkeypatch):
    def unreachable(_):
        raise ModelUnavailableError("The ResNet cannot be loaded.")

    monkeypatch.setattr(caption_lessons, "grids", unreachable)
    do(captions.teach_image, "digest", captions.Lesson("a.jpg", b"", ["A dog"], ["A dog"]))
    outcome = run()
    assert outcome.promoted
    assert outcome.reason.endswith("the served one goes on: The ResNet cannot be loaded.")


def test_a_fault_is_reported_and_the_served_model_stays(monkeypatch):
    monkeypatch.setattr(versions, "save", lambda *_: 1 / 0)
    train.train_if_changed()
    assert (do(trainings.latest).state, served()) == ("failed", 0)
    assert "ZeroDivisionError" in do(trainings.latest).reason
