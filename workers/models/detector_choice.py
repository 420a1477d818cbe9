"""From the name that a user gives to a detector that every worker can load."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import huggingface_hub
from huggingface_hub.errors import HFValidationError

from schemas.errors import ModelUnavailableError
from schemas.records import Detector
from workers.drafts import draft_of
from workers.models import hub
from workers.models.detector import weights_file

YOLO = "Ultralytics/YOLO11/yolo11n.pt"
DETR = "facebook/detr-resnet-50"


def default(cache_folder: Path, announce: Callable[[str], None]) -> Detector:
    try:
        return named(YOLO, cache_folder)
    except ModelUnavailableError:
        announce(f"YOLO's weights cannot be downloaded here, so {DETR} will find objects instead.")
        return named(DETR, cache_folder)


def named(name: str, cache_folder: Path) -> Detector:
    """Takes a weights file, an Ultralytics name, a hub id or a file in one, or a DETR folder."""
    path = Path(name).expanduser()
    try:
        if path.is_file():
            return _ultralytics(path, cache_folder)
        if path.is_dir():
            if not (path / "model.safetensors").exists():
                raise ModelUnavailableError(f"The folder {name} has no model.safetensors.")
            revision = _digest([path / "config.json", path / "model.safetensors"])
            return Detector(name=str(path.resolve()), family="transformers", revision=revision)
        match name.split("/"):
            case [release]:
                return _released(release, cache_folder)
            case [owner, repository] if path.suffix != ".pt":
                revision = hub.snapshot(name, None).name
                return Detector(name=name, family="transformers", revision=revision)
            case [owner, repository, *file] if owner.strip(".~") and file:
                weights = huggingface_hub.hf_hub_download(f"{owner}/{repository}", "/".join(file))
                return _ultralytics(Path(weights), cache_folder)
    except (OSError, HFValidationError) as error:
        raise ModelUnavailableError(
            f"The detector {name} is not a file here, and it cannot be downloaded. "
            "Check its name and the network."
        ) from error
    raise ModelUnavailableError(f"The detector's weights file {name} does not exist.")


def _released(name: str, cache_folder: Path) -> Detector:
    from ultralytics.utils import downloads

    file = f"{name.removesuffix('.pt')}.pt"
    if file not in downloads.GITHUB_ASSETS_NAMES:
        raise FileNotFoundError(name)
    with TemporaryDirectory() as scratch:
        weights = downloads.attempt_download_asset(Path(scratch) / file)
        return _ultralytics(Path(weights), cache_folder)


def _ultralytics(weights: Path, cache_folder: Path) -> Detector:
    detector = Detector(name=weights.name, family="ultralytics", revision=_digest([weights]))
    kept = weights_file(detector, cache_folder)
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(kept) as draft:
            shutil.copyfile(weights, draft)
    return detector


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()
