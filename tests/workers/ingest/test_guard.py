"""The private address here is a second loopback server, on a port that is not allowed."""

import base64
import socket
import subprocess
import threading

import pytest
from yt_dlp.utils import ExtractorError

from schemas.errors import BadInputError, PassingError
from tests.media import CARPHONE
from tests.web import website
from workers.ingest import addresses

VIDEO = CARPHONE.read_bytes()


@pytest.fixture
def private():
    with website() as private:
        yield private


@pytest.fixture
def proxy(site):
    with website() as proxy:
        proxy.answers = site.answers
        yield proxy


def ways_to(site, target):
    start = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n"
    key = f'#EXT-X-KEY:METHOD=AES-128,URI="{target}"\n'
    site.serve("/0.ts", bytes(32))
    documents = {
        "/a.m3u8": f"{start}#EXTINF:1,\n{target}\n#EXT-X-ENDLIST",
        "/key.m3u8": f"{start}{key}#EXTINF:1,\n0.ts\n#EXT-X-ENDLIST",
        "/page": f'<html><video src="{target}"></video>',
        "/player": f'<html><video src="{target}.m3u8"></video>',
        "/feed": f'<rss><channel><item><enclosure url="{target}"/></item></channel></rss>',
    }
    links = [site.serve(path, text.encode(), "text/html") for path, text in documents.items()]
    return [target, site.serve("/go", status=302, Location=target), *links]


@pytest.mark.parametrize("is_proxied", [False, True])
def test_a_private_address_is_not_reached_by_any_way(site, fetch, private, proxy, is_proxied):
    for link in ways_to(site, private.serve("/a.mp4", VIDEO)):
        with pytest.raises(BadInputError, match="MATINEE_ALLOW_HOSTS"):
            fetch(link, proxy=f"http://{proxy.host}" if is_proxied else None)
    assert private.requested == []
    assert bool(proxy.requested) == is_proxied
    assert not [link for link in proxy.requested if private.host in link]


def test_a_file_of_this_machine_is_not_read_by_any_way(site, fetch):
    for link in ways_to(site, CARPHONE.as_uri()):
        with pytest.raises(BadInputError, match=r"not a web link|No video|no finished video"):
            fetch(link)


@pytest.mark.parametrize("scheme", ["ftp", "ws", "rtmp", "data"])
def test_only_http_is_spoken(site, fetch, studio, scheme):
    target = "data:video/mp4,abc" if scheme == "data" else f"{scheme}://{site.host}/a.mp4"
    asks = studio("/video/1", lambda extractor: extractor._request_webpage(target, "1"))
    offers = studio("/video/2", lambda _: {"id": "2", "url": target})
    for link in (asks, offers, site.serve("/go", status=302, Location=target)):
        with pytest.raises(BadInputError, match="not a web link"):
            fetch(link)


def test_no_program_is_run_but_the_one_that_youtube_needs(fetch, studio, tmp_path):
    def extract(extractor):
        with pytest.raises(PermissionError):
            subprocess.run(["touch", tmp_path / "ran"])
        browser = extractor._downloader
        found = browser._js_runtimes["deno"].info.name, *browser._request_director.handlers
        raise ExtractorError(" ".join(found), expected=True)

    with pytest.raises(BadInputError, match=r"deno Requests$"):
        fetch(studio("/video/1", extract))
    assert not (tmp_path / "ran").exists()


def test_everything_goes_through_the_proxy(site, fetch, proxy):
    link = site.serve("/go", status=302, Location=site.serve("/a.mp4", VIDEO))
    assert fetch(link, proxy=f"http://ann:p%40ss@{proxy.host}").file.read_bytes() == VIDEO
    assert site.requested == []
    logins = {headers["Proxy-Authorization"] for headers in proxy.headers}
    assert logins == {f"Basic {base64.b64encode(b'ann:p@ss').decode()}"}


def test_a_socks_proxy_is_asked_only_for_what_is_allowed(site, fetch, private):
    asked = []

    def answer_once(server):
        with server.accept()[0] as client:
            client.recv(16)
            client.sendall(b"\5\0")
            asked.append(int.from_bytes(client.recv(64)[-2:]))
            client.sendall(b"\5\0\0\1" + bytes(6))
            client.recv(4096)
            client.sendall(b"HTTP/1.0 410 Gone\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer_once, args=[server], daemon=True).start()
        proxy = f"socks5://127.0.0.1:{server.getsockname()[1]}"
        for each, reason in ((private, "MATINEE_ALLOW_HOSTS"), (site, "HTTP 410")):
            with pytest.raises(BadInputError, match=reason):
                fetch(each.serve("/a.mp4"), proxy=proxy)
    assert [f"127.0.0.1:{port}" for port in asked] == [site.host]


def test_the_proxy_is_allowed_only_as_a_proxy_and_tunnels_nowhere_private(fetch, proxy, private):
    for link in (proxy.serve("/a.mp4", VIDEO), f"https://{private.host}/a.mp4"):
        with pytest.raises(BadInputError, match="MATINEE_ALLOW_HOSTS"):
            fetch(link, proxy=proxy.host)
    assert proxy.requested == []


def test_a_host_that_cannot_be_checked_is_given_to_the_proxy_only_if_it_is_allowed(
    site, fetch, proxy, private, monkeypatch
):
    resolve = addresses.resolve
    monkeypatch.setattr(addresses, "resolve", lambda hosts: resolve(set(hosts) & {proxy.host}))
    with pytest.raises(PassingError, match="was not found"):
        fetch(private.serve("/a.mp4", VIDEO), proxy=proxy.host)
    assert proxy.requested == []
    assert fetch(site.serve("/a.mp4", VIDEO), proxy=proxy.host).file.read_bytes() == VIDEO


def test_the_environments_proxy_is_not_used(site, fetch, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
    monkeypatch.setenv("no_proxy", "")
    fetch(site.serve("/a.mp4", VIDEO))
    assert proxy.requested == []


def test_a_proxy_that_does_not_work_is_not_blamed_on_the_link(site, fetch, private, limit):
    limit(stall_seconds=0.5)
    with website() as gone:
        pass
    link = site.serve("/a.mp4", VIDEO)
    private.serve("/a.mp4", status=407)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for proxy in (
            f"http://ann:hunter2@{gone.host}",
            f"socks5://ann:hunter2@{gone.host}",
            f"http://ann:hunter2@127.0.0.1:{silent.getsockname()[1]}",
            f"http://ann:hunter2@{private.host}",
            f"gopher://ann:hunter2@{gone.host}",
            "http://ann:hunter2@127.0.0.1:port",
        ):
            with pytest.raises(PassingError, match="MATINEE_PROXY") as raised:
                fetch(link, proxy=proxy)
            assert ("hunter2" in str(raised.value), raised.value.retry_after) == (False, 0)
