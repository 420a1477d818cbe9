from datetime import date
from pathlib import Path

import pytest

from schemas.records import Entry, Film
from tests.tables import as_xlsx, with_sheet_xml
from workers.ingest.lists import read_list

LINK, OTHER = "https://films.example/a.mp4", "https://films.example/b.mp4"


def read(data, folder=Path("/nowhere")):
    return list(read_list(data, "list.xlsx", folder))


def linking(**links):
    return lambda sheet: [setattr(sheet[cell], "hyperlink", link) for cell, link in links.items()]


def test_the_trailers_link_is_taken_from_behind_its_text():
    rows = [["Our films"], ["title", "trailer"], ["Heat", "Watch"]]
    book = as_xlsx(rows, edit=linking(A1=OTHER, A3=OTHER, B3=LINK))
    assert read(book) == [Entry(location=LINK, title="Heat")]


def test_a_linked_title_is_both_title_and_trailer():
    book = as_xlsx([["title", "year"], ["Heat", 1995]], edit=linking(A2=LINK))
    assert read(book) == [Entry(location=LINK, title="Heat", film=Film(year=1995))]


def test_a_link_may_lead_to_a_file(tmp_path):
    (tmp_path / "a b.mp4").touch()
    book = as_xlsx([["file"], ["Watch"]], edit=linking(A2="a%20b.mp4"))
    assert read(book, tmp_path) == [Entry(location=tmp_path / "a b.mp4")]


def test_a_cell_that_shows_one_link_and_leads_to_another_is_refused():
    refusal, entry = read(as_xlsx([["url"], [LINK], [LINK]], edit=linking(A2=OTHER, A3=LINK)))
    assert f"shows {LINK} but leads to {OTHER}" in refusal.reason
    assert entry == Entry(location=LINK)


@pytest.mark.parametrize(
    "formula",
    [
        f'=HYPERLINK("{LINK}")',
        f'=HYPERLINK("{LINK}", "Watch ""it"", now")',
        '=HYPERLINK("https://films.example/" & $B2 & ".mp4", B2)',
    ],
)
def test_hyperlink_formulas_are_followed(formula):
    assert read(as_xlsx([["trailer", "key"], [formula, "a"]])) == [Entry(location=LINK)]


def test_other_formulas_give_their_saved_value_or_a_refusal():
    book = as_xlsx([["url", "year"], [LINK, "=1990+5"], [LINK, "=1990+8"]])
    book = with_sheet_xml(book, lambda xml: [xml.replace(b"+5</f>", b"+5</f><v>1995</v>")])
    entry, refusal = read(book)
    assert entry.film.year == 1995
    assert (refusal.source, "formula" in refusal.reason) == ("list.xlsx, row 3", True)


def test_cells_are_read_as_they_are_shown():
    def edit(sheet):
        sheet["A2"].number_format = "0000000"
        sheet.merge_cells("A2:A3")

    rows = [["id", "url", "title", "release date"], [15624, LINK, 1917, date(2019, 12, 4)]]
    assert read(as_xlsx([*rows, [None, OTHER]], edit=edit)) == [
        Entry(location=LINK, title="1917", film=Film(external_id="0015624", year=2019)),
        Entry(location=OTHER, film=Film(external_id="0015624")),
    ]


def test_every_visible_sheet_of_trailers_is_read():
    notes, hidden = [["Ask"], ["https://wiki.example"]], [["url"], ["https://old.example"]]
    sheets = notes, [["url"], [LINK]], [["Trailer"], [OTHER]], hidden
    book = as_xlsx(*sheets, edit=lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    assert read(book) == [Entry(location=LINK), Entry(location=OTHER)]


def test_a_sheet_of_links_is_not_left_out_in_silence():
    _, refusal = read(as_xlsx([["url"], [LINK]], [[LINK], [OTHER]]))
    assert refusal.source == "list.xlsx, sheet 'B'"
