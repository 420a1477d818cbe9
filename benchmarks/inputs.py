"""What the benchmarks run on."""

import sys
from pathlib import Path

from schemas.settings import settings

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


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
