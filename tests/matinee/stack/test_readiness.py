import sys

import pytest

from matinee.stack import readiness
from matinee.stack.home import Endpoints
from matinee.stack.supervisor import Program, Supervisor
from schemas.errors import MatineeError


@pytest.mark.parametrize(("lifetime", "patience"), [(0, 180), (4, 180), (600, 2)])
def test_a_program_that_fails_quickly_or_slowly_or_hangs_is_named(
    tmp_path, monkeypatch, lifetime, patience
):
    monkeypatch.setattr(readiness, "_PATIENCE_SECONDS", patience)
    script = f"import time; print('No room', flush=True); time.sleep({lifetime})"
    supervisor, web = Supervisor(tmp_path), Program("web", [sys.executable, "-Sc", script])
    supervisor.launch(Endpoints.allocate(tmp_path).supervisor, {"clients": [web]})
    try:
        supervisor.start("clients")
        # Past its patience, it would blame the first that is absent.
        absent = ["web"] if lifetime > patience else ["beat", "web"]
        with pytest.raises(MatineeError, match=r"web does not start(.|\n)*No room"):
            readiness.wait_for(lambda: absent, supervisor)
    finally:
        supervisor.stop()
