"""On real servers, with a training in this process."""

import csv
from datetime import date

import numpy as np
import pytest

from benchmarks import generated, stocking
from matinee.service import editing, forecasting, promoting, teaching
from schemas.errors import MatineeError
from schemas.rankings import Ranking
from schemas.records import Correction
from storage import models, pointer, trainings
from tasks import serving, train
from tests.recipes import keep_only_quick_recipes
from tests.storage.driving import do

MADE = list(generated.films(150))
VIEWINGS = "viewer,film\n" + "".join(
    f"fan-{fan},{film}\n" for film, each in enumerate(MADE) for fan in each.fans
)


@pytest.fixture(autouse=True)
def ids(empty_servers):
    do(pointer.want, do(models.untrained, {"actions": "1", "colour": "1", "motion": "1"}))
    stocked = do(stocking.stock, MADE)
    serving.fill(do(pointer.served))
    return stocked


def watch(table=VIEWINGS):
    teaching.import_viewings(table.encode(), "viewings.csv")


def chances(reference):
    found = forecasting.forecast(reference, prospects=10**12)
    return {each.viewer: each.score for each in found.prospects}


def seen_by(viewer):
    return {str(film) for film, each in enumerate(MADE) if viewer in each.fans}


def test_without_viewings_they_say_what_to_import():
    for ask in (lambda: forecasting.forecast("ext:0"), lambda: forecasting.recommend("fan-1")):
        with pytest.raises(MatineeError, match="matinee viewings import"):
            ask()
    watch("viewer,film\nfan-1,elsewhere\n")
    with pytest.raises(MatineeError, match="film that is here"):
        forecasting.forecast("ext:0")
    watch("viewer,film\n=1+1,0\n")
    alone = forecasting.forecast("ext:0", prospects=5, comps=5)
    assert alone.comps == {Ranking.COUNT: [], Ranking.LIFT: []}
    rows = csv.reader(b"".join(forecasting.as_csv(alone.prospects)).decode().splitlines())
    assert {row[0] for row in list(rows)[1:]} == {"fan-1", "'=1+1"}


def test_comps_show_what_the_films_real_viewers_saw():
    watch()
    forecast = forecasting.forecast("ext:0", comps=1000)
    assert (forecast.attended, forecast.is_trained) == (len(MADE[0].fans), False)
    for comps in forecast.comps.values():
        scores = [each.score for each in comps]
        assert scores == sorted(scores, reverse=True)
        assert 0 <= scores[-1] < scores[0] <= 1
        assert {each.external_id: each.actual.viewers for each in comps} == {
            str(film): len(np.intersect1d(each.fans, MADE[0].fans))
            for film, each in enumerate(MADE[1:], 1)
        }


def test_recommendations_are_unseen_and_available_and_popular_for_a_stranger():
    watch(VIEWINGS + "x,7\ny,7\nx,9\nonly-elsewhere,elsewhere\n")
    gone = min({"1", "2", "3", "4"} - seen_by(1))
    editing.correct(f"ext:{gone}", Correction(available_until=date(2000, 1, 1)))
    found = forecasting.recommend("fan-1", 1000)
    assert {e.external_id for e in found} == {*map(str, range(150))} - seen_by(1) - {gone}
    assert not any(each.popular for each in found)
    for stranger in ("nobody", "only-elsewhere"):
        popular = forecasting.recommend(stranger, 2)
        assert [(each.external_id, each.popular) for each in popular] == [("7", True), ("9", True)]


def test_a_trained_model_serves_new_trailers_forgets_viewers_and_rolls_back(monkeypatch):
    keep_only_quick_recipes(monkeypatch)
    watch()
    untrained = chances("ext:0")
    train.train_if_changed()
    assert "The audience model passed" in do(trainings.latest).reason

    [new] = do(stocking.stock, MADE[:1], 1000)
    serving.refresh()
    forecast, foretold = forecasting.forecast(str(new), comps=1), chances(str(new))
    assert (forecast.is_trained, forecast.attended) == (True, 0)
    assert forecast.expected == pytest.approx(sum(foretold.values()), rel=1e-3)
    assert forecast.expected == pytest.approx(len(MADE[0].fans), rel=0.3)
    assert forecast.comps[Ranking.LIFT][0].actual is None
    [offered] = [each for each in forecasting.recommend("fan-1", 1000) if each.id == new]
    assert offered.score == pytest.approx(foretold["fan-1"], rel=0.01)
    editing.correct(str(new), Correction(genres=["Wuxia"]))
    assert chances(str(new)) != foretold

    promoting.rollback()
    assert chances("ext:0") == untrained
    teaching.forget(["fan-1"])
    promoting.rollback()
    watch()
    assert chances(str(new)).keys() == foretold.keys() - {"fan-1"}
    assert forecasting.recommend("fan-1")[0].popular
    train.train_if_changed()
    assert do(trainings.latest).version == 2
