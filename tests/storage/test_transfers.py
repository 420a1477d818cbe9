from io import BytesIO

import pytest

from schemas.errors import ServerAwayError
from storage import bucket, transfers


def test_objects_of_any_size_come_back_in_order_without_those_that_have_gone(empty_servers):
    objects = {f"{n:02}": bytes([n]) * (2**21 if n in (3, 40) else n) for n in range(70)}
    with transfers.writing() as write:
        for key, data in objects.items():
            write(key, BytesIO(data), len(data))
    listed = list(bucket.sizes(""))
    bucket.delete(gone := ["03", "04"])
    read = []
    transfers.read_each(listed, lambda key, content, _: read.append((key, content.read())))
    assert read == [each for each in objects.items() if each[0] not in gone]


def test_a_write_that_fails_after_it_returned_is_still_raised(monkeypatch):
    def put(key, data):
        raise ServerAwayError("MinIO")

    monkeypatch.setattr(bucket, "put", put)
    with pytest.raises(ServerAwayError), transfers.writing() as write:
        write("a", BytesIO(b"a"), 1)
