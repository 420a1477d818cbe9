"""Links to other hosts here are only listed, never requested."""

import gzip
from datetime import date

import pytest

from schemas.errors import BadInputError, PassingError
from schemas.listings import Listed
from tests.media import CARPHONE
from workers.ingest.download import MAX_PLAYLIST

NAMES = (
    'xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
)


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {NAMES}><channel><title>New</title>{body}</channel></rss>'


def test_each_item_gives_its_video_or_else_its_page(site, look):
    feed = rss(
        """<title>Heat &amp; Dust</title><guid isPermaLink="false">7</guid><link>/heat</link>
        <pubDate>Fri, 01 May 2020 10:00:00 GMT</pubDate><itunes:duration>2:30</itunes:duration>
        <enclosure url="/poster.jpg" type="image/jpeg"/>
        <enclosure url="/heat?a=1&amp;b=2" type="video/mp4"/>""",
        """<media:group><media:content url="/4k.mp4" height="2160" duration="90"/>
        <media:content url="/hd.mp4" height="720" duration="90"/></media:group>""",
        '<link>/news</link><enclosure url="/poster.jpg" type="image/jpeg"/>',
        '<link>/talk</link><enclosure url="/talk.mp3" type="audio/mpeg"/>',
        '<title>No link</title><guid isPermaLink="false">8</guid>',
        "<link>mailto:ann@studio.example</link>",
        '<enclosure url="http://[broken/a.mp4" type="video/mp4"/>',
    )
    home = f"http://{site.host}"
    heat = {"key": "7", "title": "Heat & Dust", "seconds": 150, "published": date(2020, 5, 1)}
    found = look(site.serve("/feed", feed.encode(), "application/rss+xml"))
    assert found.videos == [
        Listed(link=f"{home}/heat?a=1&b=2", **heat),
        Listed(link=f"{home}/hd.mp4", seconds=90),
        Listed(link=f"{home}/news"),
    ]
    assert (found.is_whole, site.requested) == (True, ["/feed"])


def test_an_atom_feed_like_youtubes_gives_watch_links(site, look):
    feed = f"""<?xml version="1.0" encoding="UTF-8"?><!-- {"long " * 200} -->
    <feed xmlns="http://www.w3.org/2005/Atom" {NAMES}><entry><id>yt:video:abcdefghijk</id>
    <title>Heat</title><link rel="alternate" href="https://www.youtube.com/shorts/abcdefghijk"/>
    <published>2020-05-01T10:00:00+00:00</published><updated>2024-01-01T10:00:00+00:00</updated>
    <media:group><media:content url="https://www.youtube.com/v/abcdefghijk?version=3"
    type="application/x-shockwave-flash"/></media:group></entry></feed>"""
    assert look(site.serve("/videos.xml", feed.encode(), "text/xml")).videos == [
        Listed(
            link="https://www.youtube.com/watch?v=abcdefghijk",
            key="yt:video:abcdefghijk",
            title="Heat",
            published=date(2020, 5, 1),
        )
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "iso-8859-1", "utf-16"])
def test_a_feed_is_read_in_its_own_encoding_even_if_it_is_not_well_formed(site, look, encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n'
    feed = declaration + rss("<title>Amélie & co</title><link>/a</link>")
    (video,) = look(site.serve("/feed", feed.encode(encoding), "application/xml")).videos
    assert video.title == "Amélie & co"


def test_downloading_a_feed_lists_several_videos_saves_one_and_refuses_none(site, fetch, look):
    items = [f'<title>Film {name}</title><enclosure url="/{name}.mp4"/>' for name in "ab"]
    site.serve("/a.mp4", CARPHONE.read_bytes())
    two, one, none = (site.serve(f"/{n}", rss(*items[:n]).encode(), "text/xml") for n in (2, 1, 0))
    assert [video.title for video in fetch(two).videos] == ["Film a", "Film b"]
    assert site.requested == ["/2"]
    assert fetch(one).title == "Film a"
    assert look(none).videos == []
    with pytest.raises(BadInputError, match="no finished video"):
        fetch(none)


@pytest.mark.parametrize(("extra", "is_whole"), [(0, True), (50_000, False)])
def test_a_long_feed_is_read_up_to_the_limit(site, look, extra, is_whole):
    feed = rss(*(f"<link>/{number}</link>" for number in range(MAX_PLAYLIST + extra)))
    found = look(site.serve("/feed", feed.encode(), "text/xml"))
    assert (len(found.videos), found.is_whole) == (MAX_PLAYLIST, is_whole)


def test_a_feed_that_is_cut_short_is_not_taken_for_a_shorter_one(site, look):
    feed = rss("<link>/a</link>", "<link>/b</link>").encode()[:-30]
    with pytest.raises(PassingError, match="broke off"):
        look(site.serve("/feed", feed, "text/xml", Content_Length=None))


def test_an_endless_or_enormous_page_is_refused(site, look):
    packed = gzip.compress(b"<html>" + b" " * 30_000_000, 1)
    for link in (
        site.serve("/feed", site.endless(b"<rss>"), "text/xml"),
        site.serve("/a.m3u8", site.endless(b"#EXTM3U\n"), "audio/mpegurl"),
        site.serve("/packed", packed, "text/html", Content_Encoding="gzip"),
        site.serve("/denied", site.endless(), "text/html", status=403),
    ):
        with pytest.raises(BadInputError, match="larger than 20 MB"):
            look(link)
