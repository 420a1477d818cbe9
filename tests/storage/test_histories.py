from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from schemas.viewings import Totals
from storage import histories, viewers
from tests.storage.driving import do
from tests.viewings import Viewing, save

pytestmark = pytest.mark.usefixtures("empty_servers")


def day(number):
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(days=number)


def attributes(found):
    return {
        name: [each.values[code] if code >= 0 else None for code in each.codes]
        for name, each in found.attributes.items()
    }


def test_a_history_has_each_film_once_by_its_first_viewing():
    save([Viewing("a", "1", day(9)), Viewing("a", "2", day(7), 0.2), Viewing("b", "2", day(1))])
    save([Viewing("a", "3"), Viewing("a", "1", day(2.5)), Viewing("a", "1", day(30))])
    save([Viewing("a", "1", rating=0.9)])  # which has no time, and must not hide the first
    found = do(histories.read)
    assert do(histories.names, found.viewers) == dict(zip(found.viewers, "ab", strict=True))
    assert found.starts.tolist() == [0, 3, 4]
    assert (found.films - found.films.min() + 1).tolist() == [3, 1, 2, 2]
    np.testing.assert_equal(found.days, [np.nan, 2.5, 7, 1])
    assert found.is_liked.tolist() == [True, True, False, True]
    alone = do(histories.of_viewer, "a")
    assert (alone.viewers.tolist(), alone.starts.tolist()) == ([found.viewers[0]], [0, 3])
    np.testing.assert_equal([alone.films, alone.days], [found.films[:3], found.days[:3]])


def test_attributes_line_up_with_those_who_have_viewings(monkeypatch):
    monkeypatch.setattr(histories, "_IDS_IN_A_BUNDLE", 2)
    viewers.describe({"early": {"land": "Perú"}, **{idle: {"plan": "free"} for idle in "wxyz"}})
    save([Viewing(name, "1") for name in ("early", "late", "plain")])
    viewers.describe({"late": {"land": "DE", "it's 100%": "yes"}, "early": {"it's 100%": "no"}})
    expected = {"it's 100%": ["no", "yes", None], "land": ["Perú", "DE", None]}
    assert attributes(do(histories.read)) == expected
    assert attributes(do(histories.of_viewer, "late")) == {"it's 100%": ["yes"], "land": ["DE"]}


def test_nobody_has_arrays_of_the_same_kinds_as_somebody():
    def kinds(found):
        arrays = found.viewers, found.starts, found.films, found.days, found.is_liked
        return [each.dtype for each in arrays]

    assert (do(histories.totals), do(histories.names, [])) == (Totals(0, 0, 0, None), {})
    nobody = [do(histories.read)]
    viewers.describe({"idle": {"plan": "free"}})
    nobody += do(histories.read), do(histories.of_viewer, "idle"), do(histories.of_viewer, "who")
    save([Viewing("a", "1")])
    for found in nobody:
        assert (len(found.viewers), found.starts.tolist(), found.attributes) == (0, [0], {})
        assert kinds(found) == kinds(do(histories.read)) == ["i4", "i8", "i4", "f4", "?"]


def test_a_mistyped_date_does_not_move_today():
    save([Viewing("a", "1"), Viewing("a", "2")])
    before = do(histories.totals)
    assert (before.viewers, before.seen, before.today) == (1, 2, None)
    save([Viewing(str(number), "1", day(100)) for number in range(100)])
    save([Viewing("typo", "1", day(90_000))])
    after = do(histories.totals)
    assert (after.viewers, after.seen, after.today) == (102, 103, 100)
    assert after.generation > before.generation
