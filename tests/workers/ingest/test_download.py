import av
import pytest

from schemas.errors import BadInputError, PassingError
from tests.media import CARPHONE, panning, write_sound, write_video
from tests.web import website
from workers.ingest.download import download
from workers.video.reader import Video

VIDEO = CARPHONE.read_bytes()


@pytest.fixture
def fetch(site, tmp_path):
    return lambda link: download(link, tmp_path, [site.host])


def test_a_link_is_followed_through_a_redirect(site, fetch):
    got = fetch(site.serve("/go", status=302, Location=site.serve("/Heat.mp4", VIDEO)))
    assert (got.file.read_bytes() == VIDEO, got.title, got.site_id) == (True, "Heat", None)


def test_a_video_embedded_in_a_page_is_found(site, fetch):
    site.serve("/a.mp4", VIDEO)
    got = fetch(site.serve("/page", b'<title>Heat</title><video src="a.mp4"></video>', "text/html"))
    assert (got.file.read_bytes() == VIDEO, got.site_id) == (True, None)
    assert got.title.startswith("Heat")


def test_separate_picture_and_sound_are_joined(site, fetch, tmp_path):
    site.serve("/v.mp4", write_video(tmp_path / "v.mp4", panning(1, 25)).read_bytes())
    site.serve("/a.m4a", write_sound(tmp_path / "a.m4a").read_bytes())
    manifest = b"""<?xml version="1.0"?>
    <MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" mediaPresentationDuration="PT1S">
    <Period><AdaptationSet mimeType="video/mp4"><Representation id="v" codecs="avc1.42c00d"
      width="320" height="180" bandwidth="1"><BaseURL>v.mp4</BaseURL></Representation>
    </AdaptationSet><AdaptationSet mimeType="audio/mp4"><Representation id="a" codecs="mp4a.40.2"
      bandwidth="1"><BaseURL>a.m4a</BaseURL></Representation></AdaptationSet></Period></MPD>"""
    got = fetch(site.serve("/a.mpd", manifest, "application/dash+xml"))
    with av.open(got.file) as joined:
        assert [stream.type for stream in joined.streams] == ["video", "audio"]
    assert len(list(Video(got.file))) == 25


def test_a_stream_is_joined_from_its_fragments_but_never_with_one_missing(site, fetch, tmp_path):
    for number in (0, 1):
        times = [number + frame / 25 for frame in range(25)]
        fragment = write_video(tmp_path / f"{number}.ts", panning(number, 25), times=times)
        site.serve(f"/{number}.ts", fragment.read_bytes())
    playlist = (
        b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n0.ts\n#EXTINF:1,\n1.ts\n#EXT-X-ENDLIST"
    )
    link = site.serve("/a.m3u8", playlist, "application/vnd.apple.mpegurl")
    file = fetch(link).file
    assert len(list(Video(file))) == 50

    file.unlink()
    del site.answers["/1.ts"]
    with pytest.raises(PassingError, match="broke off"):
        fetch(link)


@pytest.mark.parametrize(
    ("answer", "error", "reason"),
    [
        ({"status": 404}, BadInputError, "link is dead"),
        ({"status": 403}, BadInputError, "refused access"),
        ({"status": 503}, PassingError, "fault of its own"),
        ({"body": b"<html><p>News</p></html>", "kind": "text/html"}, BadInputError, "No video"),
        ({"body": VIDEO[:9000], "Content_Length": len(VIDEO)}, PassingError, "broke off"),
        ({"body": VIDEO, "Content_Length": 10**12}, BadInputError, "larger than"),
    ],
)
def test_a_failure_has_a_plain_reason_without_secrets(site, fetch, answer, error, reason):
    with pytest.raises(error, match=reason) as raised:
        fetch(site.serve("/a", **answer) + "?token=hunter2")
    assert "hunter2" not in str(raised.value)


def test_throttling_passes_and_says_how_long_to_wait(site, fetch):
    with pytest.raises(PassingError) as raised:
        fetch(site.serve("/a.mp4", status=429, Retry_After=77))
    assert raised.value.retry_after == 77


def test_a_private_address_is_not_reached_even_through_a_redirect(site, fetch):
    with website() as private:
        link = private.serve("/a.mp4", VIDEO)
        for each in (link, site.serve("/go", status=302, Location=link)):
            with pytest.raises(BadInputError, match="MATINEE_ALLOW_HOSTS"):
                fetch(each)
    assert private.requested == []
