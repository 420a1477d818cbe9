"""Trainings for tests of what goes on around them. Each recipe has its own tests."""

from workers.learning import contests


def keep_only_quick_recipes(monkeypatch):
    ridge = contests.recommenders([])["ridge"]
    monkeypatch.setattr(contests, "recommenders", lambda _: {"ridge": ridge})
    monkeypatch.setattr(contests, "CLASSIFIERS", {"logistic": contests.CLASSIFIERS["logistic"]})
