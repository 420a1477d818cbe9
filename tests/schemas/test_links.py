import pytest

from schemas.links import canonical, without_secrets


@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ("https://ann:p@ss@cdn.example/a.mp4", "https://cdn.example/a.mp4"),
        ("https://cdn.example/a.mp4?token=abc&v=1", "https://cdn.example/a.mp4?token=***&v=1"),
        ("https://cdn.example/a?X-Amz-Signature=abc", "https://cdn.example/a?X-Amz-Signature=***"),
        ("https://cdn.example/a?hdnts=exp=1~hmac=abc", "https://cdn.example/a?hdnts=***"),
        ("https://video.example/@studio/watch?v=abc", "https://video.example/@studio/watch?v=abc"),
    ],
)
def test_secrets_are_hidden_and_the_rest_is_kept(link, shown):
    assert without_secrets(link) == shown


def test_case_matters_in_the_path_but_not_in_the_host():
    assert canonical("HTTPS://CDN.example/a.mp4") == canonical("https://cdn.example/a.mp4")
    assert canonical("https://cdn.example/A.mp4") != canonical("https://cdn.example/a.mp4")
