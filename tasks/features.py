"""What the stages leave in the bucket for each other."""

from schemas.pipeline import Folder
from storage import bucket
from workers import arrays
from workers.arrays import Arrays

_FEATURES = "features.npz"


def save(folder: Folder, features: Arrays) -> None:
    bucket.put(folder.key(_FEATURES), arrays.to_bytes(features))


def load(folder: Folder) -> Arrays:
    return arrays.from_bytes(bucket.get(folder.key(_FEATURES)))


def save_pack_part(folder: Folder, analyser: str, number: int, part: bytes) -> None:
    bucket.put(_pack_key(folder, analyser, number), part)


def load_pack_part(folder: Folder, analyser: str, number: int) -> bytes:
    return bucket.get(_pack_key(folder, analyser, number))


def keyframe_key(folder: Folder, shot: int) -> str:
    return folder.key(f"keyframes/{shot}.jpg")


def _pack_key(folder: Folder, analyser: str, number: int) -> str:
    return folder.key(f"{bucket.PACKS}{analyser}/{number}")
