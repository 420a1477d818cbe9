import json
from datetime import date

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from matinee.cli import app
from matinee.service import browsing, editing
from schemas.errors import BadInputError
from schemas.records import Correction, Entry, Film
from storage import labels, models, pointer
from storage.trailers import Terms
from tasks import serving
from tasks.intake import enter_links
from tests.matinee.service.shelf import stocked
from tests.storage.driving import do


def correct(reference, **fields):
    return editing.correct(str(reference), Correction(**fields))


def add(name, **film):
    entry = Entry(location=f"https://films.example/{name}.mp4", title=name, film=Film(**film))
    return do(enter_links, [entry], Terms())[0]


def test_what_is_left_out_stays_and_what_is_empty_is_cleared(empty_servers):
    known = {"year": 1995, "synopsis": "Cops.", "genres": ["Crime"], "tags": ["4K"]}
    teaser, _ = add("teaser", external_id="6", **known), add("final", external_id="6")

    fixed = correct(teaser, title=" Heat\0 ", year=None, tags=[], available_until="2030-01-31")
    assert (fixed.title, fixed.year, fixed.tags) == ("Heat", None, [])
    assert (fixed.synopsis, fixed.genres) == ("Cops.", ["Crime"])
    sibling = browsing.show("ext:6")
    assert (sibling.title, sibling.available_until) == ("final", date(2030, 1, 31))


def test_a_correction_with_crossed_dates_changes_nothing(empty_servers):
    trailer_id = add("heat", available_until=date(2030, 1, 31))
    with pytest.raises(BadInputError, match="from 2030-02-01 but only until 2030-01-31"):
        correct(trailer_id, title="Other", available_from="2030-02-01")
    assert browsing.show(str(trailer_id)).title == "heat"


@pytest.mark.parametrize(
    "fields",
    [{"title": None}, {"title": " \0"}, {"year": 95}, {"tags": ["x" * 101]}, {"state": "done"}],
)
def test_nonsense_is_refused(fields):
    with pytest.raises(ValidationError):
        Correction(**fields)


def test_adding_a_trailer_again_updates_its_tags_and_dates(empty_servers):
    add("heat", tags=["old"], available_from=date(2020, 1, 1))
    shown = browsing.show(str(add("heat", tags=["new"])))
    assert (shown.tags, shown.available_from) == (["new"], date(2020, 1, 1))


def test_the_next_retrain_sees_corrected_genres(empty_servers):
    first, second = stocked(2)
    seen = do(labels.digests)
    correct(first, genres=["Western", " Western", ""])
    correct(second, genres=[])
    edition = do(pointer.read).served.edition_id
    assert [each.genres for each in do(labels.of_edition, edition)] == [["Western"], None]
    assert not do(labels.digests) & seen


def test_a_changed_year_renews_a_trained_models_vectors(empty_servers, monkeypatch):
    [trailer_id] = stocked(1)
    trained = do(models.create, do(pointer.read).served.edition_id, "folder/")
    do(pointer.move, trained, pin=False)
    filled = []
    monkeypatch.setattr(serving, "fill", filled.append)
    correct(trailer_id, tags=["new"])
    assert filled == []
    correct(trailer_id, year=1999)
    assert filled == [trained]


def test_the_command_sets_clears_and_explains(empty_servers):
    def edit(*options):
        return CliRunner().invoke(app, ["edit", "ext:6", *options])

    add("heat", external_id="6", year=1995)
    given = ["--tag", "a", "--tag", "b", "--available-from", "2030-01-02", "--clear", "year"]
    record = json.loads(edit(*given, "--json").stdout)
    assert (record["tags"], record["available_from"]) == (["a", "b"], "2030-01-02")
    assert record["year"] is None
    assert "from 2030-01-02" in edit("--genre", "Crime").stdout
    for wrong in ([], ["--title", ""], ["--year", "2000", "--clear", "year"]):
        assert edit(*wrong).exit_code == 2
