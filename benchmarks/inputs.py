"""What the benchmarks run on."""

import sys
from importlib.metadata import distribution
from pathlib import Path

from schemas.settings import settings

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_DLIB_MODELS = "face_recognition_models/models"


def data(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs {DATA / name}")
    return DATA / name


def random_yolo() -> Path:
    """YOLO11n with random weights: as costly to run as the trained one, with no download."""
    weights = settings().cache / "random-yolo11n.pt"
    if not weights.exists():
        from ultralytics import YOLO

        weights.parent.mkdir(parents=True, exist_ok=True)
        YOLO("yolo11n.yaml").save(weights)
    return weights


def dlib_faces() -> Path:
    """The folder of dlib's face models, from a package that only tests and benchmarks need."""
    return Path(str(distribution("face-recognition-models").locate_file(_DLIB_MODELS)))
