from uuid import uuid4

import pytest

from schemas.findings import Analysis, Kind
from storage import analyses, models, trailers, vectors
from tests.storage.driving import do


def new_model():
    return do(models.untrained, {"objects": uuid4().hex})


def publish(trailer_id, model, vector, kind=Kind.VIDEO):
    do(trailers.set_kind, trailer_id, kind)
    do(analyses.save, trailer_id, model.edition_id, Analysis(), b"", {})
    do(vectors.save, trailer_id, model.version, vector, vector)
    return trailer_id


def swap(model):
    do(models.want, model)
    do(models.swap_if_complete)


@pytest.fixture
def served(empty_servers):
    model = new_model()
    swap(model)
    return model


def test_each_other_film_is_listed_once_by_its_best_trailer(new_trailer, served):
    asked = publish(new_trailer(external_id="own"), served, [1, 0])
    publish(new_trailer(external_id="own"), served, [1, 0])
    publish(new_trailer(external_id="other"), served, [0.6, 0.8])
    best = publish(new_trailer(external_id="other"), served, [0.8, 0.6])
    opposite = publish(new_trailer(), served, [-1, 0])

    found = do(vectors.similar, asked, 10)
    assert [(each.id, each.external_id) for each in found] == [(best, "other"), (opposite, None)]
    assert [each.score for each in found] == pytest.approx([0.8, 0], abs=0.001)
    assert do(vectors.similar, asked, 1) == found[:1]


def test_videos_and_stills_are_kept_apart_unless_asked(new_trailer, served):
    video = publish(new_trailer(), served, [1, 0])
    still = publish(new_trailer(), served, [1, 0], Kind.STILL)
    assert do(vectors.similar, video, 10) == []
    assert [each.id for each in do(vectors.similar, video, 10, any_kind=True)] == [still]


def test_a_new_edition_is_served_only_when_every_trailer_has_it(new_trailer, served):
    first, second = (publish(new_trailer(), served, [1, 0]) for _ in range(2))
    successor = new_model()
    publish(first, successor, [0, 0, 1])
    swap(successor)
    assert do(models.lacking) == 1
    assert [(m.model, m.score) for m in do(vectors.similar, first, 1)] == [(served.version, 1)]

    publish(second, successor, [0, 1, 0])
    do(models.swap_if_complete)
    assert [(m.model, m.score) for m in do(vectors.similar, first, 1)] == [(successor.version, 0)]
