import re
from datetime import UTC, date, datetime, time

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from schemas.errors import BadInputError
from tests.tables import SAVERS, as_xlsx
from tests.viewings import Viewing, as_rows
from workers.ingest import delimited, plain_blocks, timestamps
from workers.ingest.viewings import read_viewings

EVENING = datetime(2024, 2, 13, 20, 15, tzinfo=UTC)


def read(text, encoding="utf-8", **options):
    data = text if isinstance(text, bytes) else text.encode(encoding)
    file = read_viewings(data, "seen.csv", **options)
    return as_rows(file.viewings), [(each.source, each.reason) for each in file.refusals]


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
    assert ratings(["\uff14\uff0e\uff15"]) == [0.9]  # as a Japanese keyboard types it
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
        ('{"viewer": "a", "title": "Heat"}', "header"),
        ("", "header"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_whole(text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(text)


@pytest.mark.parametrize("saver", SAVERS)
def test_every_kind_of_file_gives_the_same_viewings(saver):
    rows = [
        ["user_id", "film_id", "watched_at", "rating (1-5)"],
        ["Zoë", 6, "2024-02-13 20:15", 4.5],
    ]
    assert read(SAVERS[saver](rows)) == ([Viewing("Zoë", "6", EVENING, 0.9)], [])


@pytest.mark.parametrize(
    "cell",
    [
        "13/02/2024 20:15",
        "Tue 13/02/24 20:15",
        "13 Feb 2024 8:15 pm",
        "2024/02/13 20:15:00 UTC",
        "2024-02-13 15:15 EST",
        "Tue Feb 13 2024 21:15:00 GMT+0100 (Central European Standard Time)",
        "45335,84375",
    ],
)
def test_times_may_be_spelled_in_other_ways(cell):
    assert read(f"viewer;film;time\na;1;{cell}") == ([Viewing("a", "1", EVENING)], [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,1,2024-02-13 20:15 IST", "time zone"),
        ("a,1.23457E+11,", "rounded"),
        ("a,#REF!,", "formula"),
        ("Total,13,", "totals"),
    ],
)
def test_a_row_that_could_be_misread_is_refused(row, cause):
    viewings, [(_, reason)] = read(f"viewer,film,time\n{row}")
    assert not viewings
    assert cause in reason


def test_all_sheets_are_read_on_one_scale_with_their_date_cells():
    january = [["viewer", "film", "date", "time", "rating"]]
    january += [["a", 1, date(2024, 2, 13), time(20, 15), 4]]
    february = [["rating", "film", "viewer", "time"], [8, 2, "a", EVENING.replace(tzinfo=None)]]
    viewings, refusals = read(as_xlsx(january, [*february, [8, 3]]))
    assert viewings == [Viewing("a", "1", EVENING, 0.4), Viewing("a", "2", EVENING, 0.8)]
    assert refusals == [("seen.csv, sheet 'B', row 3", "The row has no viewer.")]


def test_the_first_refusals_are_given_in_order_whatever_their_cause():
    file = read_viewings(b"viewer,film,time\n" + b"a,1,soon\n,1,soon\na,1,\n" * 30, "seen.csv")
    assert (file.refused, len(file.viewings.times)) == (60, 30)
    assert [(each.source, "soon" in each.reason) for each in file.refusals] == [
        (f"seen.csv, row {number}", number % 3 == 2) for number in range(2, 31) if number % 3 != 1
    ]


def test_times_that_programs_write_read_as_they_do_one_at_a_time():
    cells = ["1707855300", "907855300.0", "1707855300.1234565", "1707855300123", "2024-02-13"]
    cells += ["1707855300123456789", "202402132015", "2024-02-13T20:15:07.25", "0001-01-01"]
    cells += [f"2024-02-03 20:15{end}" for end in ("", "Z", ":07 UTC", "+01", "-0530", ":07+05:30")]
    expected = [timestamps.parse(cell, day_first=False) for cell in cells]
    for impossible in ([], ["2024-02-30", "2024-02-13T20:15+25:00"]):
        lines = (f"a,1,{cell}" for cell in cells + impossible)
        viewings, refusals = read("\n".join(["viewer,film,time", *lines]))
        assert [each.watched_at for each in viewings] == expected
        assert len(refusals) == len(impossible)


AWKWARD_LINES = [
    *("a,1", "b,2", ' c\xa0,"3,""4"" "', "\ufeffd,4", "e,#REF!", "f,null", "g,5,extra", "h", ""),
    *("viewer,film", " ,", "# a remark", '"i', 'j",6', 'k, "7"', '"l" ,8', "m,9 or \0"),
]


@hypothesis_settings(max_examples=60)
@given(st.lists(st.sampled_from(AWKWARD_LINES), min_size=4), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_file_reads_the_same_in_blocks_of_any_size(lines, end):
    whole = read(text := end.join(["viewer,film", *lines]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_WHOLE_LINES", re.compile(r"[^\r\n]*(\r\n?|\n)|.+"))
        assert read(text) == whole


def test_only_the_block_that_holds_a_bad_row_is_read_the_slow_way():
    text = "viewer,film\n" + "a,1\n" * 60_000 + "b,2,extra\n" + '"c",3\n' * 20_000
    blocks = [plain_blocks.split(each, ",", ["viewer", "film"]) for each in delimited.blocks(text)]
    assert [each is not None for each in blocks] == [False, True, False, True]
    file = read_viewings(text.encode(), "seen.csv")
    assert [each.source for each in file.refusals] == ["seen.csv, row 60002"]
    assert len(file.viewings.times) == 80_000
