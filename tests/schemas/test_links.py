from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings, strategies

from schemas.links import canonical, site_of, without_secrets


@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ("https://ann:p@ss@cdn.example/a.mp4", "https://cdn.example/a.mp4"),
        ("https://cdn.example/a.mp4?token=abc&v=1", "https://cdn.example/a.mp4?token=***&v=1"),
        ("https://cdn.example/a?X-Amz-Signature=abc", "https://cdn.example/a?X-Amz-Signature=***"),
        ("https://cdn.example/a?hdnts=exp=1~hmac=abc", "https://cdn.example/a?hdnts=***"),
        ("https://video.example/@studio/watch?v=abc", "https://video.example/@studio/watch?v=abc"),
        ("https://ann:pw@video.example/@studio", "https://video.example/@studio"),
        ("https://ann:p/a?s#s w@cdn.example/a.mp4", "https://cdn.example/a.mp4"),
        ("https://ann:p@/ss@cdn.example", "https://cdn.example"),
        ("https://ann@home.example:pw@[::1]:80/a", "https://[::1]:80/a"),
        ("redis://:pw@nas:6379/0", "redis://nas:6379/0"),
        ("There is no file ann:pw@cdn.example/a?abc", "There is no file cdn.example/a?***"),
        ("http://nas:8080/poster@2x.png", "http://nas:8080/poster@2x.png"),
        ("https://cdn.example?to=ann@home.example&k=1", "https://cdn.example?to=***&k=***"),
        ("https://cdn.example/a.mp4?abc", "https://cdn.example/a.mp4?***"),
        ("https://cdn.example/a?v=1&YWJjZA==#abc", "https://cdn.example/a?v=1&***#***"),
        ("https://cdn.example/a#abc", "https://cdn.example/a#***"),
        ("https://cdn.example/a?auth[key]=abc", "https://cdn.example/a?auth[key]=***"),
        ("https://cdn.example/a;session=abc", "https://cdn.example/a;session=***"),
        ("Who? Tom&Jerry, in clips/Trailer#2.mp4", "Who? Tom&Jerry, in clips/Trailer#2.mp4"),
    ],
)
def test_secrets_are_hidden_and_the_rest_is_kept(link, shown):
    assert without_secrets(link) == without_secrets(shown) == shown


@settings(max_examples=500)
@given(strategies.sampled_from(["a", "a:1/", "A.b/", "u@a/"]), strategies.text("aB/?#@:=. \t"))
def test_the_stored_spelling_of_an_ordinary_link_never_changes(start, rest):
    parts = urlsplit(link := f"https://{start}{rest}")
    host = parts.netloc.rpartition("@")[2].lower()
    assert canonical(link) == parts._replace(netloc=host).geturl()


def test_case_matters_in_the_path_but_not_in_the_host():
    assert canonical("HTTPS://CDN.example/a.mp4") == canonical("https://cdn.example/a.mp4")
    assert canonical("https://cdn.example/A.mp4") != canonical("https://cdn.example/a.mp4")


@pytest.mark.parametrize(
    "link",
    [
        "http://youtube.com/watch?v=abc-efg_ijK",
        "https://m.youtube.com/watch?app=desktop&v=abc-efg_ijK&list=PL1&index=2#t=3",
        "https://music.youtube.com/watch?v=abc-efg_ijK&si=x&v=zzzzzzzzzzz",
        "HTTPS://WWW.YouTube.com:443/watch/?v=abc-efg_ijK",
        "https://youtu.be/abc-efg_ijK?t=42",
        "https://youtu.be/abc-efg_ijK&feature=share",
        "https://www.youtube-nocookie.com/embed/abc-efg_ijK?list=PL1",
        "https://www.youtube.com/shorts/abc-efg_ijK/",
        "https://www.youtube.com/live/abc-efg_ijK?si=x",
        "https://www.youtube.com/v/abc-efg_ijK?version=3",
    ],
)
def test_all_spellings_of_a_youtube_video_are_one(link):
    assert canonical(link) == "https://www.youtube.com/watch?v=abc-efg_ijK"


@pytest.mark.parametrize(
    "link",
    [
        "https://www.youtube.com/playlist?list=PLabcdefghi",
        "https://www.youtube.com/embed/videoseries?list=PL1",
        "https://www.youtube.com/embed/live_stream?channel=UC1",
        "https://www.youtube.com/@elevenchars/shorts",
        "https://www.youtube.com/elevenchars",
        "https://www.youtube.com/watch?v=abcdefghijkl",
        "https://www.youtube.com/watch?rv=abcdefghijk",
        "https://notyoutube.com/watch?v=abcdefghijk",
        "https://youtube.com.example/watch?v=abcdefghijk",
        "http://www.cdn.example:80/a.mp4?b=1&a=2#c",
    ],
)
def test_any_other_link_stays_as_it_is(link):
    assert canonical(link) == link


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("https://ann:pw@WWW.Studio.example.:8443/a", "studio.example"),
        ("https://cdn.studio.example/a", "cdn.studio.example"),
        ("http://[fd00::1]:80/a", "fd00::1"),
        ("https://youtu.be/a", "youtube.com"),
        ("https://music.youtube.com/a", "youtube.com"),
        ("https://www.youtube-nocookie.com/a", "youtube.com"),
        ("https://notyoutube.com/a", "notyoutube.com"),
    ],
)
def test_a_host_has_one_name(link, name):
    assert site_of(link) == name
