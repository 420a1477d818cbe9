"""Finding the one video behind a link."""

from datetime import date

import pytest

from schemas.errors import BadInputError, PassingError
from schemas.listings import Wanted
from tests.media import CARPHONE
from workers.ingest.browser import Browser
from workers.ingest.job import Access, Job, Limits

VIDEO = CARPHONE.read_bytes()


def test_a_link_is_followed_through_a_redirect_however_long_its_body(site, fetch):
    target = site.serve("/Heat.mp4", VIDEO)
    got = fetch(site.serve("/go", site.endless(pause=0.01), status=302, Location=target))
    assert (got.file.read_bytes() == VIDEO, got.title, got.site_id) == (True, "Heat", None)


def test_redirects_that_never_end_are_refused(site, fetch):
    refresh = '<html><meta http-equiv="refresh" content="0; url={}">'
    site.serve("/back", refresh.format("/forth").encode(), "text/html")
    pages = site.serve("/forth", refresh.format("/back").encode(), "text/html")
    for link in (site.serve("/loop", status=302, Location="/loop"), pages):
        with pytest.raises(BadInputError, match="without end"):
            fetch(link)


def test_a_video_embedded_in_a_page_is_found(site, fetch):
    site.serve("/a.mp4", VIDEO)
    got = fetch(site.serve("/page", b'<title>Heat</title><video src="a.mp4"></video>', "text/html"))
    assert (got.file.read_bytes() == VIDEO, got.title, got.site_id) == (True, "Heat", None)


def test_a_known_site_names_its_video(site, fetch, studio):
    video = {"id": "7", "title": "Face/Off?!", "url": site.serve("/a.mp4", VIDEO)}
    got = fetch(studio("/video/7", lambda _: video))
    assert (got.title, got.site_id) == ("Face/Off?!", "Studio:7")


def test_the_search_for_a_site_is_skipped_only_for_a_file_that_is_on_none(tmp_path):
    is_bare_file = Browser(Job("", tmp_path, Access(), Limits())).is_bare_file  # makes no request
    assert is_bare_file("https://cdn.studio.example/Heat.MP4?token=1")
    assert not is_bare_file("https://cdn.studio.example/heat")
    assert not is_bare_file("https://www.dropbox.com/s/abcdefghijklmno/Heat.mp4?dl=0")


@pytest.mark.parametrize(
    ("wanted", "is_admitted"),
    [
        (Wanted(title=["trailer"], max_duration=200, since=date(2020, 5, 1)), True),
        (Wanted(not_title=["heat"]), False),
        (Wanted(max_duration=100), False),
        (Wanted(since=date(2020, 5, 2)), False),
    ],
)
def test_what_is_not_wanted_is_not_downloaded(site, fetch, studio, wanted, is_admitted):
    video = {"id": "7", "title": "Heat trailer", "duration": 150, "upload_date": "20200501"}
    link = studio("/video/7", lambda _: video | {"url": site.serve("/a.mp4", VIDEO)})
    site.serve("/a.mp4", VIDEO)
    assert (fetch(link, wanted) is not None, bool(site.requested)) == (is_admitted, is_admitted)


def test_a_files_name_and_age_do_not_rule_it_out(site, fetch):
    link = site.serve("/x81.mp4", VIDEO, Last_Modified="Mon, 01 Jan 2001 00:00:00 GMT")
    assert fetch(link, Wanted(title=["trailer"], since=date(2020, 1, 1))).title == "x81"


@pytest.mark.parametrize(
    ("said", "error", "reason"),
    [
        ({"live_status": "is_upcoming"}, BadInputError, "live stream"),
        ({"live_status": "post_live"}, PassingError, "still preparing"),
        ({"section_start": 5, "section_end": 9}, BadInputError, "clip of a longer"),
        ({"filesize": 10**12}, BadInputError, "larger than"),
        ({"has_drm": True}, BadInputError, "DRM"),
    ],
)
def test_what_a_site_says_is_heeded_before_downloading(site, fetch, studio, said, error, reason):
    video = {"id": "7", "title": "Heat", "url": site.serve("/a.mp4", VIDEO), **said}
    with pytest.raises(error, match=reason):
        fetch(studio("/video/7", lambda _: video))
    assert site.requested == []


@pytest.mark.parametrize("path", ["/?hunter2", "/a%3Ftoken=hunter2", "/a;session=hunter2"])
def test_a_title_made_from_the_link_has_no_token(site, fetch, path):
    site.serve(path.partition("?")[0], VIDEO)
    assert "hunter2" not in fetch(f"http://{site.host}{path}").title
