import contextlib
import json
import os
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import BadInputError
from schemas.records import Entry, Film, Refusal
from tests.tables import SAVERS, as_csv
from workers.ingest.lists import read_list

LINK, OTHER = "https://films.example/a.mp4", "https://films.example/b.mp4"
HEADER = ["movieId", "url", "title", "year", "genres", "synopsis"]
ROW = ["007", LINK, "Amélie, again", "2001", "Comedy|Romance", 'She says "no"; he stays.\nFin.']
ENTRY = Entry(
    location=LINK,
    title="Amélie, again",
    film=Film(external_id="007", year=2001, genres=["Comedy", "Romance"], synopsis=ROW[5]),
)

PROSE = st.text("aZ9éñ€ ,;|\t\n\"'#=[{\\/", max_size=20).map("A{}z".format)
ENTRIES = st.builds(
    Entry,
    location=st.text("a0,;|&=?/%", max_size=12).map("https://films.example/{}".format),
    title=st.none() | PROSE,
    film=st.builds(
        Film,
        external_id=st.none() | st.text("t0123456789", min_size=1, max_size=20),
        year=st.none() | st.integers(1888, 2100),
        genres=st.none()
        | st.lists(st.sampled_from(["Sci-Fi", "Acción"]), min_size=1, max_size=2, unique=True),
        synopsis=st.none() | PROSE,
    ),
)


def read(data, name="list.csv", folder=Path("/nowhere"), column=None):
    return list(read_list(data if isinstance(data, bytes) else data.encode(), name, folder, column))


@pytest.mark.parametrize("saver", SAVERS)
@settings(max_examples=20)
@given(st.lists(ENTRIES, min_size=1, max_size=4))
def test_any_table_reads_back_however_it_was_saved(saver, entries):
    rows = [
        [film.external_id, e.location, e.title, film.year, genres, film.synopsis]
        for e in entries
        for film in [e.film]
        for genres in ["|".join(film.genres or [])]
    ]
    assert read(SAVERS[saver]([HEADER, *rows]), "standard input") == entries


@settings(max_examples=300)
@given(
    st.sampled_from([b"", *(save([HEADER, ROW, ROW]) for save in SAVERS.values())]),
    st.floats(0, 1),
    st.binary(max_size=40) | st.text(',;\t\r\n"[]{}:=~\0\\#1', max_size=9).map(str.encode),
    st.booleans(),
)
def test_any_bytes_give_entries_or_a_reason(file, share, noise, is_cut_short):
    cut = int(len(file) * share)
    with contextlib.suppress(BadInputError):
        found = read(file[:cut] + noise + (b"" if is_cut_short else file[cut + len(noise) :]))
        assert all(isinstance(each, Entry | Refusal) for each in found)


@pytest.mark.parametrize(
    "header",
    [
        [" Movie ID", "Trailer URL (HD)", "TITLE", "Release year", "Genre", "Overview"],
        ["ID película", "Tráiler", "Título", "Año", "Género", "Sinopsis"],
    ],
)
def test_headers_may_be_spelled_in_other_ways(header):
    assert read(as_csv([header, ROW], "cp1252")) == [ENTRY]


def test_relative_paths_start_at_the_lists_folder(tmp_path):
    (tmp_path / "stills").mkdir()
    (tmp_path / "stills" / "a.jpg").touch()
    entries = read("file\nstills/a.jpg\nstills\\a.jpg\n", folder=tmp_path)
    assert [entry.location for entry in entries] == [tmp_path / "stills" / "a.jpg"] * 2


def test_a_bad_row_is_refused_by_number_and_the_rest_go_in():
    causes = {
        f"{LINK},soon": "not a year",
        ",1999": "no link",
        "missing.mp4,": "no file missing.mp4",
        "ftp://films.example/a,": "not a web link",
        f"{LINK},1,2": "more cells",
        f'{LINK},"19" 95': "quotation mark",
        f'{LINK},"1995': "quotation mark",
    }
    *refusals, last = read("\n".join(["Films", "", "url,year", *causes, f"{LINK},"]))
    assert [each.source for each in refusals] == [f"list.csv, row {n}" for n in range(4, 11)]
    for cause, refusal in zip(causes.values(), refusals, strict=True):
        assert cause in refusal.reason
    assert last == Entry(location=LINK)


@pytest.mark.parametrize(
    ("header", "names", "choice"),
    [
        ("trailer,image\n", "'trailer' and 'image'", "Image"),
        ("url,Official trailer\n", "'url' and 'Official trailer'", "official_trailer"),
        ("url,url\n", "'url' and 'url'", "2"),
        ("", "1 and 2", "2"),
    ],
)
def test_two_possible_columns_need_a_choice(header, names, choice):
    with pytest.raises(BadInputError, match=f"{names}.*--column"):
        read(f"{header}{OTHER},{LINK}")
    assert read(f"{header}{OTHER},{LINK}", column=choice) == [Entry(location=LINK)]


@pytest.mark.parametrize(
    "table",
    [
        f"poster,trailer\n{OTHER},{LINK}",
        f"source,url,video\nA studio,{LINK},false",
        f"file,link\nn/a,{LINK}",
        f"teaser_mp4,year\n{LINK},TBA",
    ],
)
def test_no_choice_is_needed_where_only_one_column_can_be_meant(table):
    assert read(table) == [Entry(location=LINK)]


def test_a_column_that_is_not_there_is_named():
    with pytest.raises(BadInputError, match="no column named 'clip'"):
        read(f"url\n{LINK}", column="clip")


def test_plain_lines_keep_their_commas(tmp_path):
    link, file = "https://films.example/a_,720,1080,.mp4", tmp_path / "Good, Bad.mp4"
    file.touch()
    found = read(f"# Friday\n{link}\r\n\n{file.name}", "standard input", tmp_path)
    assert found == [Entry(location=link), Entry(location=file)]


def test_a_comma_in_a_comment_does_not_make_a_table():
    assert read(f"# Friday, late\n{LINK}\n", "links.txt") == [Entry(location=LINK)]


def test_links_with_commas_are_not_cut_short():
    with pytest.raises(BadInputError, match="commas"):
        read("https://films.example/w_640,h_360/1.mp4\nhttps://films.example/w_640,h_360/2.mp4\n")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", ["list.csv", "standard input"])
def test_without_a_header_the_only_words_are_the_title(delimiter, name):
    table = as_csv([[1, LINK, "Heat, again"], [0, OTHER, "Ronin"]], delimiter=delimiter)
    assert read(table, name) == [
        Entry(location=LINK, title="Heat, again"),
        Entry(location=OTHER, title="Ronin"),
    ]


def test_a_title_among_the_rows_is_not_taken_for_the_header():
    *entries, refusal = read(f"Heat,{LINK}\nRonin,{OTHER}\nTrailer,")
    assert ([each.title for each in entries], refusal.source) == (
        ["Heat", "Ronin"],
        "list.csv, row 3",
    )


def test_a_comma_after_a_videos_name_ends_its_link():
    assert read(f"{LINK},Heat", "standard input") == [Entry(location=LINK, title="Heat")]


def test_youtube_keys_and_decimal_ids():
    [entry] = read(",tmdb_id,trailer_youtube_key\n0,278.0,K_tLp7T6U1c\n")
    assert entry.location == "https://www.youtube.com/watch?v=K_tLp7T6U1c"
    assert entry.film.external_id == "278"


@pytest.mark.parametrize("date", ["1995-12-15", "15.12.1995", "Dec 15, 1995", "19951215", "35048"])
def test_a_release_date_gives_the_year(date):
    assert read(as_csv([["url", "release date"], [LINK, date]]))[0].film.year == 1995


@pytest.mark.parametrize(
    "cell",
    ["Crime, Drama", "['Crime', 'Drama']", "[{'id': 1, 'name': 'Crime'}, {'name': 'Drama'}]"],
)
def test_genres_may_be_listed_in_other_ways(cell):
    assert read(as_csv([["url", "genres"], [LINK, cell]]))[0].film.genres == ["Crime", "Drama"]


@pytest.mark.parametrize(
    "cell", [f'=HYPERLINK("{LINK}";"Watch")', f"[Watch]({LINK})", f'<a href="{LINK}">Watch</a>']
)
def test_a_link_may_stand_behind_text(cell):
    assert read(as_csv([["trailer"], [cell]])) == [Entry(location=LINK)]


def test_json_objects_may_differ_and_nest_and_a_bad_line_costs_only_itself():
    nested = {"film": {"id": 2**63 + 1}, "url": OTHER, "genres": [{"name": "Crime"}]}
    first, bad, last = read(f'{{"url": "{LINK}"}}\n\n{{"url": \n{json.dumps(nested)}', "a.jsonl")
    assert (first, bad.source) == (Entry(location=LINK), "a.jsonl, line 3")
    assert last == Entry(location=OTHER, film=Film(external_id=str(2**63 + 1), genres=["Crime"]))


def test_a_json_array_may_hold_bare_links():
    entry, refusal = read(json.dumps([LINK, "gone.mp4"]), "a.json")
    assert (entry, refusal.source) == (Entry(location=LINK), "a.json, item 2")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f'[{{"url": "{LINK}"}},', "Item 2 is not valid JSON"),
        (f'["{LINK}"]\n["{OTHER}"]', "More follows"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\0\0\0 ftypisom", "not text"),
        ("title,year\nHeat,1995", "No column holds"),
        ('{"films": [{"title": "Heat"}]}', "No column holds"),
    ],
)
def test_a_file_that_is_no_list_is_refused_whole(data, cause):
    with pytest.raises(BadInputError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("2030-02-01", "2030-03-25T20:15:00Z"),
        ("01/02/2030", "25/03/2030"),
        ("2/1/2030", "3/25/2030"),
        ("1 Feb 2030", "20300325"),
    ],
)
def test_tags_and_availability_are_read_in_any_spelling(first, last):
    [entry] = read(f"url,Tags,Available From,available_to\n{LINK},Kids|4K,{first},{last}")
    window = {"available_from": date(2030, 2, 1), "available_until": date(2030, 3, 25)}
    assert entry.film == Film(tags=["Kids", "4K"], **window)


def test_unclear_or_crossed_dates_are_refused():
    header = "url,available from,available until\n"
    crossed, vague, fine = read(f"{header}{LINK},2030-02-02,2030-02-01\n{LINK},soon,\n{LINK},,")
    assert "from 2030-02-02 but only until 2030-02-01" in crossed.reason
    assert "'soon'" in vague.reason
    assert fine.film == Film()
    with pytest.raises(BadInputError, match="either the day or the month"):
        read(f"{header}{LINK},01/02/2030,")


def test_without_a_folder_only_links_pass_and_no_path_is_looked_at(tmp_path, monkeypatch):
    (here := tmp_path / "a.mp4").touch()
    paths = [here, tmp_path / "b.mp4", here.as_uri(), "~/a.mp4", "a.mp4"]
    listed = "\n".join(map(str, ["url", LINK, *paths]))
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "access", "getcwd"):
            patch.setattr(os, name, None)
        link, *refused = read(listed, folder=None)
    assert link.location == LINK
    assert [
        each.reason.startswith(f"{path} is not a web link")
        for each, path in zip(refused, paths, strict=True)
    ] == [True] * 5
