import subprocess
import sys

import pytest

from benchmarks.installation import Installation
from tests.media import BIKES


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "list",
        "show 1",
        "similar 1",
        "retry",
        "remove 1",
        "reanalyse",
        "export",
        "beat",
        "worker",
        f"add {BIKES}",
    ],
)
def test_a_command_says_how_to_start_a_stack_that_is_down(tmp_path, command):
    finished = Installation(tmp_path).run(*command.split(), status=1)
    assert "matinee up" in finished.stderr
    assert "Traceback" not in finished.stderr


@pytest.mark.parametrize(
    "command",
    ["add", "similar 1 -k 0", "worker --queues gpu", "reanalyse --stage smell", "list --state ok"],
)
def test_wrong_usage_ends_with_status_2(tmp_path, command):
    assert "Usage" in Installation(tmp_path).run(*command.split(), status=2).stderr


def test_a_bad_setting_is_named(tmp_path):
    error = Installation(tmp_path, in_flight="many").json("status", status=1)["error"]
    assert error.startswith("MATINEE_IN_FLIGHT")


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("matinee.cli", {"sqlalchemy", "celery", "pydantic", "numpy"}),
        ("matinee.service.adding, matinee.service.browsing", {"numpy", "cv2", "av", "bs4"}),
        ("matinee.service.teaching, storage.labels", {"numpy", "pyarrow"}),
        ("matinee.service.promoting, matinee.service.training", {"numpy"}),
        (
            "tasks.stages.analyse, tasks.stages.publish, tasks.sweep, workers.analysis.actions, "
            "workers.learning.learnt",
            {"torch", "transformers", "openvino"},
        ),
    ],
)
def test_heavy_libraries_load_only_where_they_run(modules, heavy):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert heavy.isdisjoint(loaded)
