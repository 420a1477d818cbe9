import base64

import pytest

from schemas.errors import BadInputError, PassingError
from tests.media import CARPHONE
from tests.web import website
from workers.ingest.download import Access, download

VIDEO = CARPHONE.read_bytes()
COOKIES = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\thunter2\n"
LOGIN = f"Basic {base64.b64encode(b'ann:p@ss/word').decode()}"


def with_password(link):
    return link.replace("://", "://ann:p%40ss%2Fword@")


def test_a_password_holds_through_redirects_and_for_fragments(site, fetch):
    site.serve("/0.ts", VIDEO)
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n0.ts\n#EXT-X-ENDLIST"
    link = site.serve("/go", status=302, Location=site.serve("/a.m3u8", playlist, "audio/mpegurl"))
    assert fetch(with_password(link)).file.read_bytes() == VIDEO
    assert {headers["Authorization"] for headers in site.headers} == {LOGIN}


@pytest.mark.usefixtures("forked")
def test_a_password_goes_to_no_other_server(site, tmp_path):
    with website() as other:
        link = site.serve("/go", status=302, Location=other.serve("/a.mp4", VIDEO))
        download(with_password(link), tmp_path, Access([site.host, other.host]))
    assert {headers["Authorization"] for headers in other.headers} == {None}


def test_a_feeds_password_is_passed_on_to_its_own_servers_videos(site, look):
    own, foreign = site.serve("/a.mp4"), "https://cdn.example/b.mp4"
    items = "".join(f'<item><enclosure url="{link}"/></item>' for link in (own, foreign))
    feed = site.serve("/feed", f"<rss><channel>{items}</channel></rss>".encode(), "text/xml")
    videos = look(with_password(feed)).videos
    assert [video.link for video in videos] == [with_password(own), foreign]
    assert site.headers[0]["Authorization"] == LOGIN


def test_a_password_that_cannot_be_parsed_is_not_quoted(site, fetch):
    with pytest.raises(BadInputError, match="not a web link"):
        fetch(f"http://ann:hunter2\N{ACCOUNT OF}@{site.host}/a.mp4")


def test_cookies_are_sent_and_their_file_is_left_alone(site, fetch, tmp_path):
    (cookies := tmp_path / "cookies.txt").write_text(COOKIES, "utf-8-sig")
    got = fetch(site.serve("/a.mp4", VIDEO, Set_Cookie="new=1"), cookies=cookies)
    assert all("session=hunter2" in headers["Cookie"] for headers in site.headers)
    assert cookies.read_text("utf-8-sig") == COOKIES
    assert list(got.file.parent.iterdir()) == [got.file]


@pytest.mark.parametrize(
    "text", [None, "", '[{"value": "hunter2"}]', "session=hunter2", COOKIES.replace("\t", " ")]
)
def test_a_bad_cookie_file_is_not_blamed_on_the_link(site, fetch, tmp_path, capfd, text):
    if text is not None:
        (tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(PassingError, match="MATINEE_COOKIES") as raised:
        fetch(site.serve("/a.mp4", VIDEO), cookies=tmp_path / "cookies.txt")
    assert "hunter2" not in f"{raised.value} {capfd.readouterr()}"
    assert (raised.value.retry_after, site.requested) == (0, [])
