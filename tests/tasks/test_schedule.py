import pytest
from celery.schedules import crontab

from schemas.errors import MatineeError
from schemas.settings import Settings
from tasks import schedule
from tasks.pipeline import TRAIN_IF_CHANGED


def entries(monkeypatch, **settings):
    monkeypatch.setattr(schedule, "settings", lambda: Settings(**settings))
    return schedule.entries()


def test_training_is_nightly_unless_set_otherwise(monkeypatch):
    nightly = entries(monkeypatch)[TRAIN_IF_CHANGED]
    assert (nightly["schedule"], nightly["options"]["queue"]) == (crontab("0", "3"), "train")
    weekly = entries(monkeypatch, retrain_cron=" 30 1  * * sun")[TRAIN_IF_CHANGED]
    assert weekly["schedule"] == crontab("30", "1", day_of_week="0")
    assert TRAIN_IF_CHANGED not in entries(monkeypatch, retrain_cron="Off")


@pytest.mark.parametrize(
    "cron", ["nightly", "0 25 * * *", "0 3 31 2 *", "0 3 * * * *", "a b c d e"]
)
def test_a_time_that_never_comes_is_explained(monkeypatch, cron):
    with pytest.raises(MatineeError, match="MATINEE_RETRAIN_CRON"):
        entries(monkeypatch, retrain_cron=cron)
