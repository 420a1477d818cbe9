import contextlib
import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import BadInputError
from schemas.records import Entry, Film, Refusal
from workers.ingest.lists import read_list

LINK = "https://films.example/a.mp4"
TABLE = [
    ["movieId", "url", "title", "year", "genres", "synopsis"],
    ["007", LINK, "Amélie, again", "2001", "Comedy|Romance", 'She says "no"; he stays.\nFin.'],
]
ENTRY = Entry(
    location=LINK,
    title="Amélie, again",
    film=Film(external_id="007", year=2001, genres=["Comedy", "Romance"], synopsis=TABLE[1][5]),
)


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def read(data, name="list.csv", folder=Path("/nowhere"), column=None):
    return list(read_list(data if isinstance(data, bytes) else data.encode(), name, folder, column))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", [[], [["Trailers"], []], [["Trailer"], ["Made in May", ""]]])
def test_a_table_reads_the_same_however_it_was_saved(delimiter, encoding, above):
    rows = [*above, *TABLE, [], [""] * 6]
    assert read(saved(rows, encoding, delimiter=delimiter)) == [ENTRY]


def test_headers_may_be_spelled_in_other_ways():
    header = [" Movie ID", "Trailer URL", "TITLE", "Release year", "Genre", "Overview"]
    assert read(saved([header, TABLE[1]])) == [ENTRY]


def test_relative_paths_start_at_the_lists_folder(tmp_path):
    (tmp_path / "stills").mkdir()
    (tmp_path / "stills" / "a.jpg").touch()
    entries = read("file\nstills/a.jpg\nstills\\a.jpg\n", folder=tmp_path)
    assert [entry.location for entry in entries] == [tmp_path / "stills" / "a.jpg"] * 2


def test_a_bad_row_is_refused_by_number_and_the_rest_go_in():
    rows = (
        f"url,year\n{LINK},soon\n,1999\nmissing.mp4,\nftp://films.example/a,\n{LINK},1,2\n{LINK},\n"
    )
    *refusals, last = read(rows)
    assert [each.source for each in refusals] == [f"list.csv, row {n}" for n in range(2, 7)]
    causes = ["not a year", "no link", "no file missing.mp4", "not a web link", "more cells"]
    assert all(cause in each.reason for cause, each in zip(causes, refusals, strict=True))
    assert last == Entry(location=LINK)


def test_two_possible_columns_need_a_choice():
    table = f"trailer,image\n{LINK},https://films.example/a.jpg\n"
    with pytest.raises(BadInputError, match=r"'trailer' and 'image'.*--column"):
        read(table)
    assert read(table, column="Trailer") == [Entry(location=LINK)]


def test_an_open_quotation_mark_swallows_no_rows_in_silence():
    [refusal] = read(f'url,title\n{LINK},"Heat\n{LINK},Ronin\n')
    assert "lines 2 to 3 were not read" in refusal.reason


def test_plain_lines_keep_their_commas():
    link = "https://films.example/a_,720,1080,.mp4"
    assert read(f"# Friday\n{link}\r\n\n", "standard input") == [Entry(location=link)]


def test_youtube_keys_and_decimal_ids():
    [entry] = read(",tmdb_id,trailer_youtube_key\n0,278.0,K_tLp7T6U1c\n")
    assert entry.location == "https://www.youtube.com/watch?v=K_tLp7T6U1c"
    assert entry.film.external_id == "278"


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1))
def test_any_title_survives(words):
    title = f"A {words} B"
    assert read(saved([["url", "title"], [LINK, title]]))[0].title == title


@given(st.binary(max_size=200))
def test_any_bytes_give_entries_or_a_reason(data):
    with contextlib.suppress(BadInputError):
        assert all(isinstance(each, Entry | Refusal) for each in read(b"url,id,year\n" + data))


def test_a_stray_quotation_mark_costs_only_its_row():
    stray, kept = read(f'url\ttitle\n{LINK}\t"Crocodile" Dundee\n{LINK}\tRonin\n', "list.tsv")
    assert (stray.source, kept.title) == ("list.tsv, row 2", "Ronin")


def test_links_with_commas_are_not_cut_short():
    with pytest.raises(BadInputError, match="commas"):
        read("https://films.example/w_640,h_360/1.mp4\nhttps://films.example/w_640,h_360/2.mp4\n")


def test_a_column_of_links_is_found_whatever_its_name():
    [entry] = read(f"id,title,teaser_mp4,year\n6,Heat,{LINK},TBA\n")
    assert entry == Entry(location=LINK, title="Heat", film=Film(external_id="6"))
