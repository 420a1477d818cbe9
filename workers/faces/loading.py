"""Getting face models from the hub or a folder, and knowing them by their contents."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2

from schemas.errors import ModelUnavailableError
from schemas.people import FaceModel
from workers.faces import sface
from workers.faces.dlib_resnet import DlibResNet
from workers.faces.recogniser import Recogniser

_FAMILIES: tuple[type[Recogniser], ...] = (sface.SFace, DlibResNet)
_DIGEST_LENGTH = 12


def identify(folder: Path | None) -> FaceModel:
    """The models in `folder`, or else the hub's. They are known to load."""
    return FaceModel(name=_opened(folder)[0], folder=str(folder) if folder else None)


def load(model: FaceModel, folder: Path | None) -> Recogniser:
    """From `folder` if this machine names one, or else from where it was first found."""
    folder = folder or (Path(model.folder) if model.folder else None)
    name, recogniser = _opened(folder)
    if name != model.name:
        _opened.cache_clear()  # so that the right files can be put there
        raise ModelUnavailableError(
            f"People were enrolled with the face model {model.name}, but {folder or 'the hub'} "
            f"has {name}. Set MATINEE_FACES to a folder with the former, or change to the "
            "latter with `matinee people rescan --change-model`."
        )
    return recogniser


def limit_of(model: FaceModel) -> float:
    return next(each.LIMIT for each in _FAMILIES if model.name.startswith(f"{each.FAMILY}-"))


@lru_cache(maxsize=1)
def _opened(folder: Path | None) -> tuple[str, Recogniser]:
    family, files = _in_folder(folder) if folder else (sface.SFace, _from_hub())
    try:
        return f"{family.FAMILY}-{_digest(files)}", family(files)
    except (OSError, RuntimeError, cv2.error) as error:
        raise ModelUnavailableError(
            f"The face models in {files[0].parent} cannot be loaded, and may be damaged. "
            f"Download them again. ({' '.join(str(error).split())})"
        ) from error


def _in_folder(folder: Path) -> tuple[type[Recogniser], list[Path]]:
    for family in _FAMILIES:
        files = [folder / name for name in family.FILES]
        if all(file.is_file() for file in files):
            return family, files
    wanted = ", or ".join(" and ".join(family.FILES) for family in _FAMILIES)
    raise ModelUnavailableError(
        f"This machine has no face models in {folder}. "
        f"Set MATINEE_FACES to a folder that holds {wanted}."
    )


def _from_hub() -> list[Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(repository: str, name: str) -> Path:
        kept = try_to_load_from_cache(repository, name)  # first, so that the model never changes
        return Path(kept if isinstance(kept, str) else hf_hub_download(repository, name))

    try:
        return list(map(fetch, sface.REPOSITORIES, sface.SFace.FILES))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        raise ModelUnavailableError(
            f"The face models could not be downloaded ({type(error).__name__}). Get "
            f"{' and '.join(sface.SFace.FILES)} from {' and '.join(sface.REPOSITORIES)} on "
            "huggingface.co, put them in a folder, and name it in MATINEE_FACES."
        ) from error


def _digest(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:_DIGEST_LENGTH]
