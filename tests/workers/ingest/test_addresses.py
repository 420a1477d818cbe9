import pytest

from workers.ingest.addresses import is_permitted, resolve


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1"),
        *("100.64.0.1", "224.0.0.1", "::1", "fe80::1%eth0", "fd00::1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::", "fec0::1", "::10.0.0.1", "64:ff9b:1::a00:1"),
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_permitted(address, 80, [])


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8"])
def test_a_public_address_is_permitted(address):
    assert is_permitted(address, 443, [])


def test_a_host_is_allowed_as_a_whole_or_on_one_port():
    allowances = resolve(["10.0.0.5", "10.0.0.6:8000", "fd00::1", "10.0.0.7:port"])
    assert is_permitted("10.0.0.5", 1234, allowances)
    assert is_permitted("10.0.0.6", 8000, allowances)
    assert is_permitted("fd00::1", 80, allowances)
    assert not is_permitted("10.0.0.6", 80, allowances)
    assert not is_permitted("10.0.0.7", 80, allowances)
