"""The downloader as a process: how it is started, bounded and ended."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from Cryptodome.Cipher import AES
from Cryptodome.Util.Padding import pad

from schemas.errors import BadInputError, PassingError
from schemas.listings import Wanted
from tests.media import CARPHONE
from workers.ingest.download import Access, download, listing

VIDEO = CARPHONE.read_bytes()


@pytest.fixture
def slow_link(site):
    return site.serve("/slow.mp4", site.endless(VIDEO, b"\0", pause=0.05))


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def downloader_of(parent):
    (child,) = [each for each in parent.children() if "workers.ingest.downloader" in each.cmdline()]
    return child


def join_group_of(process):
    """Stands in for a program that the downloader has started."""
    return subprocess.Popen(["sleep", "100"], process_group=process.pid)


def test_each_kind_of_outcome_comes_back(site, tmp_path):
    link, access = site.serve("/Heat.mp4", VIDEO), Access([site.host])
    (tmp_path / "part0").write_bytes(b"left by another download")
    got = download(link, tmp_path, access, wanted=Wanted(max_duration=60))
    assert (got.file.read_bytes() == VIDEO, got.title, got.site_id) == (True, "Heat", None)
    assert [video.link for video in listing(link, tmp_path, access).videos] == [link]
    with pytest.raises(PassingError) as raised:
        download(site.serve("/a.mp4", status=429, Retry_After=77), tmp_path, access)
    assert raised.value.retry_after == 77


def test_an_encrypted_stream_is_read_without_the_libraries_that_are_left_out(site, tmp_path):
    key = b"sixteen bytes..."
    site.serve("/key", key)
    site.serve("/0.ts", AES.new(key, AES.MODE_CBC, bytes(16)).encrypt(pad(VIDEO, 16)))
    playlist = b'#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXT-X-KEY:METHOD=AES-128,URI="key"\n'
    link = site.serve("/a.m3u8", playlist + b"#EXTINF:4,\n0.ts\n#EXT-X-ENDLIST", "audio/mpegurl")
    assert download(link, tmp_path, Access([site.host])).file.read_bytes() == VIDEO


def test_calling_off_ends_the_downloader_and_what_it_started(site, slow_link, tmp_path):
    seen = {}

    def check():
        if site.requested:
            child = downloader_of(psutil.Process())
            seen.update(child=child, helper=join_group_of(child))
            seen.update(visible=f"{child.cmdline()} {child.environ()}")
            raise SystemExit

    with pytest.raises(SystemExit):
        download(f"{slow_link}?token=" + "hunter" * 2, tmp_path, Access([site.host]), check)
    assert has_ended(seen["child"])
    assert seen["helper"].wait(60) == -signal.SIGKILL
    assert "hunter" * 2 not in seen["visible"]


def test_the_downloader_and_what_it_started_die_with_a_killed_worker(site, slow_link, tmp_path):
    code = (
        "from pathlib import Path; from workers.ingest.download import Access, download;"
        f"download({slow_link!r}, Path({str(tmp_path)!r}), Access([{site.host!r}]))"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[3]) as worker:
        try:
            wait_until(lambda: any(tmp_path.iterdir()))
            child = downloader_of(psutil.Process(worker.pid))
            helper = join_group_of(child)
        finally:
            worker.kill()
    assert helper.wait(20) == -signal.SIGKILL
    wait_until(lambda: has_ended(child))


def test_a_downloader_that_is_killed_is_a_passing_fault(site, slow_link, tmp_path):
    def check():
        os.kill(downloader_of(psutil.Process()).pid, signal.SIGKILL)

    with pytest.raises(PassingError, match="stopped unexpectedly"):
        download(slow_link, tmp_path, Access([site.host]), check)


def test_a_download_has_a_deadline(site, slow_link, tmp_path, limit):
    limit(download_minutes=0.01)
    with pytest.raises(PassingError, match=r"more than 0\.01 minutes"):
        download(slow_link, tmp_path, Access([site.host]))


def test_a_small_manifest_cannot_take_all_memory(site, tmp_path, limit):
    limit(memory_megabytes=150)
    manifest = b"""<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" mediaPresentationDuration="PT9999H">
    <Period><AdaptationSet mimeType="video/mp4"><Representation id="v" codecs="avc1" bandwidth="1">
    <SegmentTemplate media="$Number$.m4s" duration="1"/></Representation></AdaptationSet></Period>
    </MPD>"""
    link = site.serve("/a.mpd", manifest, "application/dash+xml")
    with pytest.raises(BadInputError, match="150 MB of memory"):
        download(link, tmp_path, Access([site.host]))
