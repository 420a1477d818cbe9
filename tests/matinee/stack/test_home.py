import socket
import sys

import pytest

from matinee.stack.home import LOOPBACK, Endpoints


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have fewer ports to give")
def test_a_port_is_kept_for_its_server_while_that_starts(tmp_path):
    ports = {each.port for name, each in Endpoints.allocate(tmp_path) if name != "home"}
    given_to_others = set()
    for _ in range(20_000):  # enough to meet nearly every port that is free
        with socket.create_server((LOOPBACK, 0)) as listener:
            given_to_others.add(listener.getsockname()[1])
    assert len(ports) == 7
    assert not ports & given_to_others
    for port in ports:
        socket.create_server((LOOPBACK, port)).close()
