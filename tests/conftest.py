import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import hypothesis
import pytest
from filelock import FileLock
from sqlalchemy import text

import benchmarks.installation
from benchmarks import stocking
from benchmarks.inputs import dlib_faces
from benchmarks.installation import running
from matinee.stack import lifecycle
from schemas.settings import settings
from storage import bucket, models
from storage.database import transaction
from storage.migrations import migrate
from tests import forking
from tests.media import panning, write_video
from tests.stack import MADE
from tests.web import website
from workers.analysis.analyser import Setup
from workers.models import detector_choice

_VIEWINGS = "viewers, watched_films, forgotten_viewers, viewing_totals"

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

benchmarks.installation.execute = forking.execute

# Whatever installation the developer has, the tests leave it alone.
for name in [name for name in os.environ if name.startswith("MATINEE_")]:
    if name != "MATINEE_CACHE":
        del os.environ[name]


@pytest.fixture(scope="session")
def tiny_yolo(tmp_path_factory):
    """Trained once, whichever of the test processes asks first."""
    own = tmp_path_factory.getbasetemp()
    weights = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "tiny.pt"
    with FileLock(f"{weights}.lock"):
        if not weights.exists():
            root = Path(__file__).parents[1]
            subprocess.run([sys.executable, "-m", "tests.tiny_yolo", weights], cwd=root, check=True)
    return weights


@pytest.fixture(scope="session")
def setup(tiny_yolo):
    return Setup(settings().cache, detector_choice.named(str(tiny_yolo), settings().cache))


@pytest.fixture(scope="session")
def servers():
    """Postgres, Redis and MinIO for this process, with no workers to move things along."""
    with TemporaryDirectory(prefix="matinee-") as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MATINEE_HOME", home)
        with lifecycle.servers_up(print) as (supervisor, _):
            migrate()
        yield
        supervisor.stop()


@pytest.fixture
def empty_servers(servers):
    with transaction() as db:
        emptied = "films, identities, successors, cleanups, hosts, watches, trainings, maps"
        db.execute(text(f"TRUNCATE {emptied}, {_VIEWINGS}, survey_questions, webhooks CASCADE"))
        db.execute(text("DELETE FROM taught_pictures"))
        db.execute(text("TRUNCATE people, face_model CASCADE"))
        db.execute(text("DELETE FROM installation; INSERT INTO installation DEFAULT VALUES"))
        for model in models.every(db):
            db.execute(text(f"DROP TABLE vectors_{model.version}"))
        db.execute(text("DELETE FROM models; DELETE FROM editions"))
    bucket.delete(bucket.keys(""))


@pytest.fixture(scope="session")
def stack(tiny_yolo):
    with running(detector=tiny_yolo, faces=dlib_faces(), host_rates="*=36000") as installation:
        yield installation


@pytest.fixture
def matinee(stack):
    """The whole running stack. Its catalogue is emptied after each test."""
    yield stack
    stack.empty()


@pytest.fixture
def stocked(matinee):
    """With labelled films, and the untrained model served before and after."""
    untrained = matinee.json("status")["model"]

    def serve_untrained():
        matinee.run("models", "promote", untrained)
        matinee.run("models", "unpin")

    with matinee.transaction() as db:
        stocking.stock(db, MADE)
    serve_untrained()
    yield matinee
    serve_untrained()
    matinee.sql(f"TRUNCATE {_VIEWINGS}, trainings CASCADE")


@pytest.fixture
def site():
    with website() as site:
        yield site


@pytest.fixture
def trusting(matinee, site):
    return matinee.allowing(site.host)


_seeds = count(1000)


@pytest.fixture
def new_video(tmp_path):
    """Makes short videos that all differ."""

    def make(name="video.mp4", shots=1):
        frames = [frame for _ in range(shots) for frame in panning(next(_seeds), 15, step=0)]
        return write_video(tmp_path / name, frames)

    return make
