"""Files and streams that are saved whole, or not at all."""

import errno
import re

import av
import pytest

from schemas.errors import BadInputError, PassingError
from tests.media import CARPHONE, panning, write_sound, write_video
from workers.ingest.download import Access, download
from workers.video.reader import Video

VIDEO = CARPHONE.read_bytes()
HLS = "application/vnd.apple.mpegurl"
CHUNKED = {"Transfer_Encoding": "chunked"}


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def serve_hls(site, seconds=1, end="#EXT-X-ENDLIST", key=""):
    pieces = f"#EXTINF:{seconds},\n0.ts\n#EXTINF:{seconds},\n1.ts\n"
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{key}\n{pieces}{end}"
    return site.serve("/a.m3u8", playlist.encode(), HLS)


def serve_dash(site, picture="<BaseURL>v.mp4</BaseURL>", kind="static", length="PT1S"):
    manifest = f"""<?xml version="1.0"?>
    <MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="{kind}" mediaPresentationDuration="{length}">
    <Period><AdaptationSet mimeType="video/mp4"><Representation id="v" codecs="avc1.42c00d"
      width="320" height="180" bandwidth="1">{picture}</Representation>
    </AdaptationSet><AdaptationSet mimeType="audio/mp4"><Representation id="a" codecs="mp4a.40.2"
      bandwidth="1"><BaseURL>a.m4a</BaseURL></Representation></AdaptationSet></Period></MPD>"""
    return site.serve("/a.mpd", manifest.encode(), "application/dash+xml")


def in_a_page(site, link):
    return site.serve("/page", f'<html><video src="{link}"></video>'.encode(), "text/html")


@pytest.fixture
def hls(site, tmp_path):
    for number in (0, 1):
        times = [number + frame / 25 for frame in range(25)]
        fragment = write_video(tmp_path / f"{number}.ts", panning(number, 25), times=times)
        site.serve(f"/{number}.ts", fragment.read_bytes())
    return serve_hls(site)


@pytest.fixture
def dash(site, tmp_path):
    options = {"movflags": "faststart"}
    picture = write_video(tmp_path / "v.mp4", panning(1, 25), options=options, rotation=90)
    site.serve("/v.mp4", picture.read_bytes())
    site.serve("/a.m4a", write_sound(tmp_path / "a.m4a").read_bytes())
    return serve_dash(site)


@pytest.mark.parametrize(
    "answer",
    [
        {"body": VIDEO, "Content_Length": None},
        {"body": VIDEO, "kind": "application/octet-stream"},
        {"body": lambda: [chunk(VIDEO[:999]), chunk(VIDEO[999:]), chunk(b"")], **CHUNKED},
    ],
)
def test_a_file_is_saved_however_it_is_sent(site, fetch, answer):
    assert fetch(site.serve("/a", **answer)).file.read_bytes() == VIDEO


def test_a_file_that_breaks_off_is_resumed(site, fetch):
    def answer(request):
        if not (asked := request.headers["Range"]):
            return 200, {"Content-Length": len(VIDEO)}, VIDEO[:300_000]
        start = int(re.search(r"\d+", asked)[0])
        span = f"bytes {start}-{len(VIDEO) - 1}/{len(VIDEO)}"
        return 206, {"Content-Range": span, "Content-Length": len(VIDEO) - start}, VIDEO[start:]

    link = site.serve("/a.mp4")
    site.answers["/a.mp4"] = answer
    assert fetch(link).file.read_bytes() == VIDEO


@pytest.mark.parametrize(
    "answer",
    [
        {"body": VIDEO[:9000], "Content_Length": len(VIDEO)},
        {"body": lambda: [chunk(VIDEO[:9000])], **CHUNKED},
        {"body": lambda: [chunk(VIDEO)[:9000]], **CHUNKED},
        {"body": b""},
    ],
)
def test_a_file_that_is_cut_short_does_not_pass(site, fetch, answer):
    with pytest.raises(PassingError, match="broke off") as raised:
        fetch(site.serve("/a.mp4", **answer))
    assert raised.value.retry_after == 0


@pytest.mark.parametrize("pause", [100, 0.02], ids=["stalled", "trickling"])
@pytest.mark.parametrize("kind", ["video/mp4", "text/html"])
def test_a_body_that_hardly_comes_is_given_up(site, fetch, limit, pause, kind):
    limit(stall_seconds=0.3)
    with pytest.raises(PassingError, match="stalled"):
        fetch(site.serve("/a", site.endless(b"<html>" * 200, b" ", pause), kind))


def test_headers_that_trickle_are_given_up(site, fetch, limit):
    def answer(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nServer: ")
        while not site.closed.wait(0.02):
            request.wfile.write(b"x")
        raise ConnectionError

    limit(stall_seconds=0.3)
    link = site.serve("/a.mp4")
    site.answers["/a.mp4"] = answer
    with pytest.raises(PassingError, match="stalled"):
        fetch(link)


def test_too_large_a_file_is_refused_whether_it_says_so_or_not(site, fetch, limit, hls):
    with pytest.raises(BadInputError, match="larger than 20 GB"):
        fetch(site.serve("/announced.mp4", VIDEO, Content_Length=10**12))
    limit(video_gigabytes=0.001)
    site.serve("/1.ts", site.endless())
    chunks = site.endless(piece=chunk(VIDEO))
    for link in (site.serve("/a", site.endless()), site.serve("/b", chunks, **CHUNKED), hls):
        with pytest.raises(BadInputError, match="larger than"):
            fetch(link)


def test_the_size_limit_is_on_all_parts_together(site, fetch, limit, dash):
    size = len(site.answers["/v.mp4"][2]) + len(site.answers["/a.m4a"][2])
    limit(video_gigabytes=(size - 100) / 1e9)
    with pytest.raises(BadInputError, match="larger than"):
        fetch(dash)


def test_what_is_too_long_is_refused_before_it_is_downloaded(site, fetch, studio):
    told = studio("/video/1", lambda _: {"id": "1", "url": site.serve("/1.ts"), "duration": 20_000})
    template = '<SegmentTemplate media="$Number$.ts" duration="10000"/>'
    links = [told, serve_hls(site, 10_000), serve_dash(site, template, length="PT5H")]
    for link in [*links, in_a_page(site, "a.m3u8")]:
        with pytest.raises(BadInputError, match="longer than 4 hours"):
            fetch(link)
    assert not [path for path in site.requested if path.endswith(".ts")]


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        ("360-avc1 720-av01 720-avc1 720-hvc1 720-vp9 1080-avc1", "720-avc1"),
        ("360-avc1 480-avc1 1080-avc1", "480-avc1"),
        ("1080-avc1 1080-vp9 2160-avc1", "1080-avc1"),
    ],
)
def test_the_rendition_is_720p_h264_or_the_next_best(site, fetch, studio, offered, taken):
    formats = [
        {"url": site.serve(f"/{name}", name.encode()), "height": int(height), "vcodec": codec}
        for name in offered.split()
        for height, codec in [name.split("-")]
    ]
    link = studio("/video/1", lambda _: {"id": "1", "title": "Heat", "formats": formats})
    assert fetch(link).file.read_text() == taken


def test_a_stream_is_joined_from_its_fragments_in_the_size_that_is_needed(site, fetch, hls):
    variants = [(360, "small"), (720, "a"), (2160, "large")]
    master = "#EXTM3U\n" + "".join(
        f"#EXT-X-STREAM-INF:BANDWIDTH={height},RESOLUTION={2 * height}x{height}\n{name}.m3u8\n"
        for height, name in variants
    )
    assert len(list(Video(fetch(site.serve("/all.m3u8", master.encode(), HLS)).file))) == 50


@pytest.mark.parametrize(
    "answer", [{"status": 404}, {"status": 500}, {}, {"body": b"G", "Content_Length": 188}]
)
def test_a_stream_never_passes_with_a_fragment_missing(site, fetch, hls, answer):
    site.serve("/1.ts", **answer)
    with pytest.raises(PassingError, match="broke off") as raised:
        fetch(hls)
    assert raised.value.retry_after == 0


@pytest.mark.parametrize("status", [429, 503])
def test_a_fragment_that_is_throttled_is_not_asked_for_again(site, fetch, hls, status):
    site.serve("/1.ts", status=status, Retry_After=77)
    with pytest.raises(PassingError) as raised:
        fetch(hls)
    assert (raised.value.retry_after, site.requested.count("/1.ts")) == (77, 1)


def test_a_live_stream_is_refused(site, fetch, hls):
    serve_hls(site, end="")
    for link in (hls, in_a_page(site, hls), serve_dash(site, kind="dynamic")):
        with pytest.raises(BadInputError, match="live stream"):
            fetch(link)
    with pytest.raises(BadInputError, match="No video"):
        fetch(in_a_page(site, "a.mpd"))


def test_a_protected_stream_is_refused(site, fetch):
    with pytest.raises(BadInputError, match="protected"):
        fetch(serve_hls(site, key='#EXT-X-KEY:METHOD=SAMPLE-AES,URI="key"'))


def test_separate_picture_and_sound_are_joined_the_same_way_each_time(fetch, dash):
    file = fetch(dash).file
    with av.open(file) as joined:
        assert [stream.type for stream in joined.streams] == ["video", "audio"]
        assert [frame.rotation for frame in joined.decode(video=0)] == [90] * 25
    assert list(file.parent.iterdir()) == [file]
    assert fetch(dash).file.read_bytes() == file.read_bytes()


def test_a_picture_that_was_cut_short_is_not_joined(site, fetch, dash, tmp_path):
    options = {"movflags": "dash+global_sidx", "frag_duration": "1000000"}
    whole = write_video(tmp_path / "whole.mp4", panning(1, 100), options=options).read_bytes()
    start, first_second, *_ = re.split(rb"(?s)(?=....moof)", whole)
    site.serve("/v.mp4", start + first_second, Content_Length=None)
    with pytest.raises(PassingError, match="cut short"):
        fetch(dash)


def test_dash_is_joined_from_its_segments_but_never_with_one_missing(site, fetch, dash, tmp_path):
    options = {"movflags": "empty_moov+default_base_moof+skip_trailer", "frag_duration": "1000000"}
    whole = write_video(tmp_path / "whole.mp4", panning(1, 50), options=options).read_bytes()
    for number, piece in enumerate(re.split(rb"(?s)(?=....moof)", whole)):
        site.serve(f"/{number}.m4s", piece)
    template = '<SegmentTemplate initialization="0.m4s" media="$Number$.m4s" duration="1"/>'
    serve_dash(site, template, length="PT2S")
    assert len(list(Video(fetch(dash).file))) == 50

    del site.answers["/2.m4s"]
    with pytest.raises(PassingError, match="missing"):
        fetch(dash)


@pytest.mark.parametrize(
    ("stream", "full"),
    [
        ("dash", "part1.part"),
        ("dash", "joined"),
        ("hls", "part0.part-Frag2.part"),
        ("hls", "part0.ytdl"),
    ],
)
@pytest.mark.usefixtures("forked")
def test_a_full_disk_is_not_blamed_on_the_link(site, tmp_path, request, stream, full):
    link = request.getfixturevalue(stream)
    first = {"dash": "/v.mp4", "hls": "/0.ts"}[stream]
    usual = site.answers[first]

    def fill_disk(_):
        (tmp_path / full).unlink(missing_ok=True)
        (tmp_path / full).symlink_to("/dev/full")
        return usual

    site.answers[first] = fill_disk
    with pytest.raises(OSError, match="No space") as raised:
        download(link, tmp_path, Access([site.host]))
    assert (type(raised.value), raised.value.errno) == (OSError, errno.ENOSPC)
