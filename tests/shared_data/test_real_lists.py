"""Other people's lists and viewings, as they come. Nothing here requests a link."""

import pytest

from schemas.records import Entry
from tests.media import SHARED, needs_shared
from workers.ingest.inputs import expand
from workers.ingest.lists import read_list
from workers.ingest.viewings import read_viewings

pytestmark = needs_shared


def test_the_list_of_films_is_read_whole():
    entries = list(expand([str(SHARED / "films" / "films.csv")]))
    assert len(entries) == 5023
    assert sum(entry.film.synopsis is not None for entry in entries) == 1904
    assert entries[0].location == SHARED / "films" / "stills" / "2.jpg"
    assert (entries[0].film.external_id, entries[0].film.year) == ("2", 1995)


@pytest.mark.parametrize(
    ("name", "count", "sites", "fields"),
    [
        ("archive_org_trailers.csv", 40, {"archive.org"}, {"external_id", "year", "genres"}),
        ("tmdb_trailers.csv", 40, {"www.youtube.com"}, {"external_id"}),
        ("youtube_onehot_no_header.csv", 41, {"www.youtube.com"}, set()),
        (
            "peliculas_netflics.xlsx",
            14,
            {"www.youtube.com", "player.vimeo.com"},
            {"year", "genres", "synopsis"},
        ),
    ],
)
def test_lists_as_people_keep_them_give_trailers_and_what_is_known(name, count, sites, fields):
    file = SHARED / "lists" / name
    entries = list(expand([str(file)]))
    assert [type(each) for each in entries] == [Entry] * count
    assert {each.location.split("/")[2] for each in entries} == sites
    for each in entries:
        assert each.title
        assert each.film.model_dump(exclude_none=True).keys() == fields
        assert (each.film.external_id or "0").isdecimal()
    assert list(read_list(file.read_bytes(), "standard input", file.parent)) == entries


def test_the_ratings_are_read_whole():
    file = read_viewings((SHARED / "films" / "ratings.csv").read_bytes(), "ratings.csv")
    assert (len(file.viewings.times), file.refused, file.rating_scale) == (100_836, 0, 5)
    assert len(file.viewings.viewers.values) == 610
