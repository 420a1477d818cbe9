import pytest
from sqlalchemy import text

from schemas.findings import Kind
from schemas.records import Film
from storage import films, models, neighbours, pointer, trailers, vectors
from storage.database import transaction
from storage.vectors import Encoding
from tests.matinee.service.shelf import stocked
from tests.storage.driving import do, record


def publish(trailer_id, model, vector, kind=Kind.VIDEO, genre_scores=None):
    do(trailers.set_kind, trailer_id, kind)
    row = Encoding(
        trailer_id=trailer_id, stamp=0, query=vector, item=vector, genre_scores=genre_scores
    )
    do(vectors.save, model.version, [row])
    return trailer_id


@pytest.fixture
def served(empty_servers):
    model = do(models.untrained, {"objects": "1"})
    do(pointer.want, model)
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


def test_a_trained_model_curves_its_scores_and_names_its_genres(new_trailer, served):
    thresholds = {"Noir": 0.2, "Wuxia": 0.7}
    trained = do(models.create, served.edition_id, "folder/", (2, -1), thresholds)
    do(pointer.move, trained, pin=False)
    asked = publish(new_trailer(), trained, [1, 0], genre_scores=[0.25, 0.5])
    for vector in ([0.5, 0], [3000, 0], [-3000, 0], [1, 0]):
        publish(new_trailer(), trained, vector)

    assert [each.score for each in do(vectors.similar, asked, 9)] == [1, 0.7311, 0.5, 0]
    assert [each.model_dump() for each in record(asked).predicted_genres] == [
        {"label": "Wuxia", "score": 0.5, "likely": False},
        {"label": "Noir", "score": 0.25, "likely": True},
    ]


def test_a_large_version_is_indexed_and_answers_as_a_scan_does(empty_servers, monkeypatch):
    monkeypatch.setattr(neighbours, "LEAST_INDEXED", 120)
    monkeypatch.setattr(neighbours, "LONGEST_SHORTLIST", 50)
    ids = stocked(119)
    neighbours.build(0)
    assert do(neighbours.of, None) is None
    ids += stocked(1, 119)
    for each in ids[::40]:
        do(films.describe, each, Film(tags=["rare"]))
    questions = [(5, []), (2, ["rare"]), (30, []), (1000, [])]
    exact = [do(vectors.similar, ids[1], count, tags=tags) for count, tags in questions]
    neighbours.build(0)
    assert (do(neighbours.of, None).version, do(neighbours.lacking, 0)) == (0, None)
    assert [do(vectors.similar, ids[1], count, tags=tags) for count, tags in questions] == exact

    do(trailers.remove, [exact[0][0].id])
    [twin] = stocked(1, 1000)
    with transaction() as db:
        own = "SELECT query FROM vectors WHERE trailer_id = :own"
        change = text(f"UPDATE vectors SET item = ({own}) WHERE trailer_id = :twin")
        db.execute(change, {"own": ids[1], "twin": twin})
    assert [each.id for each in do(vectors.similar, ids[1], 2)] == [twin, exact[0][1].id]
