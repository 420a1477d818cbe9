import pytest

from schemas.errors import MatineeError
from schemas.settings import environment_settings


def test_a_rate_holds_for_a_whole_domain_and_the_nearest_wins(monkeypatch):
    monkeypatch.setenv("MATINEE_HOST_RATES", "WWW.Studio.example=60, cdn.studio.example=9000")
    hosts = "a.studio.example", "eu.cdn.studio.example", "youtube.com", "notstudio.example"
    assert list(map(environment_settings().rate_of, hosts)) == [60, 9000, 300, 3600]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HOST_RATES", "600"),
        ("HOST_RATES", "*=0"),
        ("HOST_RATES", "*=inf"),
        ("PROXY", "me:hunter2@proxy"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"MATINEE_{name}", value)
    with pytest.raises(MatineeError, match=f"MATINEE_{name}") as raised:
        environment_settings()
    assert "hunter2" not in str(raised.value)
