from datetime import UTC, datetime

import pytest

from schemas.errors import BadInputError
from schemas.viewings import Viewing
from workers.ingest.viewings import ViewingsTable

EVENING = datetime(2024, 2, 13, 20, 15, tzinfo=UTC)


def read(text, encoding="utf-8", **options):
    table = ViewingsTable(text.encode(encoding), "seen.csv", **options)
    return list(table), [(each.source, each.reason) for each in table.refusals]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("userId,movieId,rating,timestamp,fraction\nZoë,6,4.5,1707855300,0.8\n", "utf-8"),
        ("Viewer;Film ID;Rating;Time;Watched %\r\nZoë;6;4,5;13.02.2024 20:15;80\r\n", "cp1252"),
        ("Seen\n\nuser\tmovie\tstars\tdate\tprogress\nZoë\t6.0\t9/10\t45335.84375\t80%", "utf-16"),
        ("film,viewer,rating,time,completion\n6,Zoë,90,2/13/24 8:15 PM,80\n,,,,\n", "utf-8-sig"),
        ("viewer,film,rating,time,watched\nZoë,6,9,2024-02-13T21:15+01:00,.8", "utf-8"),
        ("viewer,film,rating,time,percent watched\nZoë,6,4.5,20240213201500,0.8", "utf-8"),
        ("viewer;film;rating;time;watched\nZoë;6;4,5;1.707.855.300;0,8", "utf-8"),
        ("viewer,film,rating,time,watched\nZoë,6,0.9,1707855300000,.8", "utf-8"),
    ],
)
def test_a_viewing_reads_the_same_however_it_was_saved(text, encoding):
    assert read(text, encoding) == ([Viewing("Zoë", "6", EVENING, 0.9, 0.8)], [])


def test_the_scale_comes_from_the_whole_file_unless_it_is_given():
    def ratings(cells, **options):
        lines = (f"a,{film},{cell}" for film, cell in enumerate(cells))
        return [v.rating for v in read("\n".join(["viewer,film,rating", *lines]), **options)[0]]

    assert ratings([4, "", 8]) == [0.4, None, 0.8]
    assert ratings([4, 2], rating_scale=10) == [0.4, 0.2]
    assert ratings([-1, 1, "up", "No"]) == [0, 1, 1, 0]
    assert ratings([*[4] * 9, 45]) == [0.8] * 9


def test_bad_rows_are_refused_by_number_and_the_rest_go_in():
    text = "viewer,film,time,rating\na,1\n,2\nb,3,soon\nc,4,,great\nd,5,,,extra\ne,6,1995\nf,7\n"
    viewings, refusals = read(text)
    assert [each.viewer for each in viewings] == ["a", "f"]
    assert [source for source, _ in refusals] == [f"seen.csv, row {n}" for n in range(3, 8)]
    for (_, reason), cause in zip(
        refusals, ["viewer", "soon", "great", "cells", "1995"], strict=True
    ):
        assert cause in reason


def test_one_clear_date_settles_the_order_of_day_and_month():
    [first, _], _ = read("viewer,film,date\na,1,01/02/2024\na,2,25/02/2024")
    assert first.watched_at == datetime(2024, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("viewer,film,date\na,1,01/02/2024", "either the day or the month"),
        ("viewer,film,date\na,1,13/02/2024\na,2,02/13/2024", "has the day first"),
        ("viewer,film,progress\na,1,95\na,2,5400", "go up to 5400"),
        ("1,6,4.0\n", "header"),
        ("", "header"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_whole(text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(text)
