import errno
import subprocess
import sys

import pytest

from schemas.errors import PassingError
from schemas.settings import settings
from tasks import scratch

_HOLD = """
from tasks import scratch
with scratch.folder() as work:
    (work / "source").touch()
    print(flush=True)
    input()
"""


def test_a_folder_is_cleared_once_its_process_is_dead_and_not_before(servers):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _HOLD], **pipes) as holder:
        holder.stdout.readline()
        scratch.clear_abandoned()
        assert len(list(settings().scratch.glob("*/source"))) == 1
        holder.kill()
    scratch.clear_abandoned()
    assert list(settings().scratch.iterdir()) == []


def test_a_file_too_large_for_a_disk_that_has_room_is_no_outage(servers):
    with pytest.raises(PassingError, match="does not fit"), scratch.folder():
        raise OSError(errno.ENOSPC, "No space left on device")
