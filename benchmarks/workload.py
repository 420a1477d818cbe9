"""Small, seeded inputs of every kind: links and files, videos and stills, copies and bad ones."""

import shutil
from pathlib import Path

import av
import cv2
import numpy as np

from workers.arrays import Array

_FRAMES_A_SHOT = 12
# In each ten inputs. A copy repeats the bytes of an earlier link.
_KINDS = ("link", "video", "link", "still", "copy", "link", "linked still", "video", "link", "bad")


def make(folder: Path, address: str, count: int, seed: int) -> list[str]:
    """What to give `add`, for a `folder` that is served at `address`."""
    random = np.random.default_rng(seed)
    inputs = []
    for number in range(count):
        kind = _KINDS[number % len(_KINDS)]
        file = folder / f"{number}.{'png' if 'still' in kind else 'mp4'}"
        if "still" in kind:
            cv2.imwrite(str(file), _scene(random))
        elif kind == "copy":
            shutil.copy(folder / f"{number - 2}.mp4", file)
        elif kind != "bad":
            _write_video(file, random)
        elif number // len(_KINDS) % 2:  # the others are dead links
            kind = "video"
            file.write_bytes(random.bytes(5000))
        inputs.append(str(file) if kind in ("video", "still") else f"http://{address}/{file.name}")
    return inputs


def _scene(random: np.random.Generator) -> Array:
    layers = [cv2.resize(random.uniform(-60, 60, (n, 2 * n, 3)), (360, 180)) for n in (3, 24)]
    return np.asarray(np.clip(random.uniform(90, 170, 3) + sum(layers), 30, 255), np.uint8)


def _write_video(file: Path, random: np.random.Generator) -> None:
    with av.open(str(file), "w") as container:
        stream = container.add_stream("libx264", 25, options={"preset": "ultrafast"})
        stream.width, stream.height = 320, 180
        for _ in range(random.integers(1, 4)):
            scene, step = _scene(random), random.integers(2)
            for left in step * np.arange(_FRAMES_A_SHOT):
                pixels = np.ascontiguousarray(scene[:, left : left + 320])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
