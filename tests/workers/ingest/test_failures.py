import pytest
from yt_dlp.utils import ExtractorError, GeoRestrictedError

from schemas.errors import BadInputError, PassingError
from tests.media import CARPHONE
from tests.web import website
from workers.ingest.download import Access, download

NOON = "Mon, 01 Jan 2001 12:00:00 GMT"


@pytest.mark.parametrize(
    ("answer", "error", "reason"),
    [
        ({"status": 404}, BadInputError, "link is dead"),
        ({"status": 403}, BadInputError, "refused access"),
        ({"status": 503}, PassingError, "fault of its own"),
        ({"status": 500, "Retry_After": 9}, PassingError, "fault of its own"),
        ({"body": b"<html><p>News</p></html>", "kind": "text/html"}, BadInputError, "No video"),
        ({"body": b"<html><video src=x.mp4></video>", "kind": "text/html"}, BadInputError, "dead"),
        ({"body": b"<html><video src=x.m3u8></video>", "kind": "text/html"}, BadInputError, "dead"),
    ],
)
def test_a_failure_has_a_plain_reason_without_secrets(site, fetch, answer, error, reason):
    with pytest.raises(error, match=reason) as raised:
        fetch(site.serve("/a", **answer).replace("://", "://ann:hunter2@") + "?token=hunter2")
    assert "hunter2" not in str(raised.value)
    assert not getattr(raised.value, "retry_after", 0)


@pytest.mark.usefixtures("forked")
def test_a_server_that_is_down_may_come_back(tmp_path):
    with website() as site:
        link = site.serve("/a.mp4")
    with pytest.raises(PassingError, match="could not be reached"):
        download(link, tmp_path, Access([site.host]))


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        ({"status": 429, "Retry_After": 77}, 77),
        ({"status": 503, "Retry_After": 77}, 77),
        ({"status": 429, "Retry_After": "Mon, 01 Jan 2001 12:02:00 GMT", "Date": NOON}, 120),
        ({"status": 503, "Retry_After": NOON}, 1),
        ({"status": 429, "Retry_After": 0}, 1),
        ({"status": 429, "Retry_After": "soon"}, 300),
        ({"status": 429, "Retry_After": "9" * 5000}, 6 * 3600),
        ({"status": 429}, 300),
    ],
)
def test_throttling_says_how_long_to_wait(site, fetch, answer, seconds):
    with pytest.raises(PassingError, match="limiting") as raised:
        fetch(site.serve("/a.mp4", **answer))
    assert raised.value.retry_after == seconds


def test_throttling_is_noticed_in_mid_download_and_where_yt_dlp_passes_over_it(site, fetch):
    video, throttled = CARPHONE.read_bytes(), (429, {"Retry-After": 77}, b"")
    file = site.serve("/a.mp4", video[:300_000], Content_Length=len(video))
    start = site.answers["/a.mp4"]
    site.answers["/a.mp4"] = lambda request: throttled if request.headers["Range"] else start
    site.answers["/a.m3u8"] = throttled
    for link in (file, site.serve("/page", b"<html><video src=a.m3u8></video>", "text/html")):
        with pytest.raises(PassingError) as raised:
            fetch(link)
        assert raised.value.retry_after == 77


@pytest.mark.parametrize(
    ("said", "error", "reason", "retry_after"),
    [
        (ExtractorError("Confirm you're not a bot", expected=True), PassingError, "limiting", 300),
        (ExtractorError("Private video", expected=True), BadInputError, "Private video", 0),
        (ExtractorError("Bad key hunter2", expected=True), BadInputError, r"key \*\*\*$", 0),
        (GeoRestrictedError("Not here"), BadInputError, "this country", 0),
        (KeyError("player"), PassingError, "Upgrading yt-dlp", 0),
    ],
)
def test_what_a_site_says_is_sorted(site, fetch, studio, said, error, reason, retry_after):
    def extract(extractor):
        if getattr(said, "expected", False):
            extractor._download_webpage(f"http://{site.host}/extras", "1", fatal=False)
        raise said

    with pytest.raises(error, match=reason) as raised:
        fetch(studio("/video/1?key=hunter2", extract))
    assert getattr(raised.value, "retry_after", 0) == retry_after
