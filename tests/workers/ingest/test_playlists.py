"""Links to other hosts here are only listed, never requested."""

from datetime import date
from itertools import count

import pytest
from yt_dlp.utils import OnDemandPagedList, smuggle_url

from schemas.errors import BadInputError, PassingError
from schemas.listings import Listed
from tests.media import CARPHONE

VIDEO = CARPHONE.read_bytes()


@pytest.fixture
def video(site):
    def pointer(number, **said):
        link = f"http://{site.host}/video/{number}"
        return {"_type": "url", "ie_key": "Studio", "url": link, "id": str(number), **said}

    return pointer


def playlist(entries):
    return {"_type": "playlist", "id": "all", "entries": entries}


def to_list(link):
    return {"_type": "url", "ie_key": "StudioList", "url": link}


def keys(listing):
    return [video.key for video in listing.videos]


def test_a_playlist_says_what_it_knows_of_its_finished_videos(look, fetch, studio, video):
    known = video(1, title="Heat", duration=150, timestamp=1588327200)
    entries = [
        known | {"url": smuggle_url(known["url"], {"referer": "home"})},
        video(2, live_status="is_live"),
        video(3, live_status="is_upcoming"),
        None,
        video(4, live_status="was_live", duration=float("nan"), timestamp=10**18),
        video(1),
    ]
    link = studio("/list/1", lambda _: playlist(entries))
    heat = {"key": "Studio:1", "title": "Heat", "seconds": 150, "published": date(2020, 5, 1)}
    expected = [Listed(link=known["url"], **heat), Listed(link=video(4)["url"], key="Studio:4")]
    assert look(link).videos == fetch(link).videos == expected


def test_a_channels_tabs_are_flattened_even_if_they_lead_back(site, look, studio, video):
    channel = f"http://{site.host}/list/channel"
    shorts = studio("/list/shorts", lambda _: playlist([video(2), to_list(channel), video(1)]))
    studio("/list/channel", lambda _: playlist([playlist([video(1)]), to_list(shorts), video(3)]))
    assert keys(look(channel)) == ["Studio:1", "Studio:2", "Studio:3"]


def test_a_dead_tab_fails_alone_but_a_throttled_one_fails_the_listing(site, look, studio, video):
    page = site.serve("/tab", status=404)
    tab = studio("/list/tab", lambda extractor: extractor._download_webpage(page, "tab"))
    channel = studio("/list/channel", lambda _: playlist([to_list(tab), video(1)]))
    assert [each.link for each in look(channel).videos] == [tab, video(1)["url"]]
    site.serve("/tab", status=429)
    with pytest.raises(PassingError, match="limiting"):
        look(channel)


@pytest.mark.parametrize("is_paged", [False, True])
def test_an_endless_playlist_is_read_only_up_to_the_limit(
    site, look, studio, video, limit, is_paged
):
    def extract(extractor):
        def page(number):
            extractor._download_webpage(next_page, "all")
            return [video(10 * number + each) for each in range(10)]

        generated = (entry for number in count() for entry in page(number))
        return playlist(OnDemandPagedList(page, 10) if is_paged else generated)

    next_page = site.serve("/next")
    link = studio("/list/1", extract)
    limit(playlist=25)
    found = look(link)
    assert (len(found.videos), found.is_whole, len(site.requested)) == (25, False, 3)

    site.serve("/next", status=500)
    with pytest.raises(PassingError, match="HTTP 500"):
        look(link)


def test_entries_that_are_left_out_count_towards_the_limit(look, studio, limit):
    limit(playlist=25)
    found = look(studio("/list/1", lambda _: playlist(playlist([]) for _ in count())))
    assert (found.videos, found.is_whole) == ([], False)


def test_a_video_with_no_link_of_its_own_is_found_again_by_its_id(site, look, fetch, studio):
    posts = [{"id": name, "url": site.serve(f"/{name}.mp4", name.encode())} for name in "ab"]
    link = studio("/list/1", lambda _: playlist(posts))
    first, second = look(link).videos
    posts.pop(0)
    posts.append({"id": "c", "url": site.serve("/c.mp4", b"c")})
    got = fetch(second.link)
    assert (got.file.read_bytes(), got.site_id) == (b"b", second.key)
    with pytest.raises(BadInputError, match="no longer on its page"):
        fetch(first.link)


def test_a_link_that_yt_dlp_made_up_is_found_again_through_its_page(site, look, fetch, studio):
    pointer = {"_type": "url", "ie_key": "Studio", "url": "studio:7"}
    file = site.serve("/a.mp4", VIDEO)
    studio("studio:7", lambda _: {"id": "7", "url": file})
    (listed,) = look(studio("/list/1", lambda _: pointer)).videos
    assert listed.link.startswith(f"http://{site.host}/list/1#")
    assert fetch(listed.link).site_id == "Studio:7"


def test_a_page_lists_what_it_embeds_by_links_that_outlast_it(site, look, fetch):
    site.serve("/a.mp4", VIDEO)
    embed = '<iframe src="https://www.youtube.com/embed/abcdefghijk?rel=0"></iframe>'
    file, watch = f"http://{site.host}/a.mp4", "https://www.youtube.com/watch?v=abcdefghijk"
    for content, links in (
        ('<video src="a.mp4"></video><video src="b.mp4"></video>', [file, site.serve("/b.mp4")]),
        ('<video src="a.mp4"></video>', [file]),
        (embed, [watch]),
        ("<p>Coming soon</p>", []),
    ):
        found = look(site.serve("/page", f"<html>{content}</html>".encode(), "text/html"))
        assert [video.link for video in found.videos] == links
        assert not any(keys(found))
    assert set(site.requested) == {"/page"}
    assert fetch(file).file.read_bytes() == VIDEO
