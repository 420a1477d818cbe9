from datetime import timedelta

import pytest

from schemas.errors import PassingError
from storage import hosts
from tasks import sites
from tests.storage.driving import do, pass_time


@pytest.mark.parametrize(
    ("wasted", "retry_after", "to_list", "rest"),
    [
        (19, 0, False, 0),
        (60, 0, False, 180),
        (3000, 0, False, 300),
        (60, 0, True, 0),
        (1, 600, False, 600),
        (1, 600, True, 600),
    ],
)
def test_downloads_keep_away_from_a_host_that_stalls_or_throttles(
    empty_servers, monkeypatch, wasted, retry_after, to_list, rest
):
    monkeypatch.setattr(sites, "monotonic", iter([0, wasted]).__next__)
    with pytest.raises(PassingError), sites.visit("https://slow.example/a", [], to_list=to_list):
        raise PassingError("Not now.", retry_after)

    waited = 0
    while not do(hosts.take_turn, "slow.example", timedelta(seconds=1)):
        pass_time(60)
        waited += 60
    assert waited == rest
