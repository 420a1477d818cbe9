"""The stock assembly: the same libraries, each step reading the file itself."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image
from scenedetect import AdaptiveDetector, detect
from transformers import AutoProcessor, XCLIPModel
from ultralytics import YOLO
from ultralytics.utils import patches

from workers.arrays import Array
from workers.cores import usable_cores
from workers.models import hub, xclip
from workers.models.networks.xclip import KINETICS_400

Image.open = patches._image_open  # Ultralytics swaps in one that pip-installs for a video


def has_bfloat16() -> bool:
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


class StockAssembly:
    """Every library at its defaults."""

    backend = "opencv"
    precision = torch.float32

    def __init__(self, yolo_weights: Path) -> None:
        folder = hub.snapshot(xclip.NAME, xclip.REVISION)
        self._yolo = YOLO(yolo_weights, task="detect")
        self._xclip: Any = XCLIPModel.from_pretrained(folder, dtype=self.precision)
        self._processor: Any = AutoProcessor.from_pretrained(folder)
        labels = self._processor.tokenizer(KINETICS_400, padding=True, return_tensors="pt")
        with torch.no_grad():
            self._labels = self._xclip.get_text_features(**labels).pooler_output
        self._yolo.predict(np.zeros((360, 640, 3), np.uint8), verbose=False)
        # Ultralytics leaves a core unused, which would flatter Matinee.
        torch.set_num_threads(usable_cores())
        self.seconds: dict[str, float] = defaultdict(float)  # of the last file, by step
        self.inferred: Counter[str] = Counter()

    def analyse(self, file: Path) -> None:
        self.seconds.clear()
        self.inferred.clear()
        began = perf_counter()
        scenes = detect(str(file), AdaptiveDetector(), start_in_scene=True, backend=self.backend)
        self.seconds["shots"] += perf_counter() - began
        shots = [(start.frame_num, end.frame_num) for start, end in scenes]
        rate = cv2.VideoCapture(str(file)).get(cv2.CAP_PROP_FPS)
        for step in (self._colour_and_flow, self._objects, self._actions):
            began = perf_counter()
            step(file, shots, rate)
            self.seconds[step.__name__.strip("_").replace("_", " ")] += perf_counter() - began

    def flow(self, before: Array, after: Array) -> None:
        flow = np.zeros((*after.shape, 2), np.float32)
        cv2.calcOpticalFlowFarneback(before, after, flow, 0.5, 3, 15, 3, 5, 1.2, 0)

    def _colour_and_flow(self, file: Path, shots: list[tuple[int, int]], rate: float) -> None:
        previous = None
        for _, frame in _frames(file, range(0, shots[-1][1], round(rate / 4))):
            small = cv2.resize(frame, (320, round(320 * frame.shape[0] / frame.shape[1])))
            for channel in range(3):
                cv2.calcHist([small], [channel], None, [16], [0, 256])
            grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
            if previous is not None:
                self.flow(previous, grey)
            previous = grey

    def _objects(self, file: Path, shots: list[tuple[int, int]], rate: float) -> None:
        for _, frame in _frames(file, range(0, shots[-1][1], round(rate))):
            self._yolo.predict(frame, verbose=False)
            self.inferred["pictures"] += 1

    @torch.no_grad()
    def _actions(self, file: Path, shots: list[tuple[int, int]], rate: float) -> None:
        wanted = Counter(
            int(number) for start, end in shots for number in np.linspace(start, end - 1, 8)
        )
        clip: list[Array] = []
        for number, frame in _frames(file, wanted):
            clip += [cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)] * wanted[number]
            if len(clip) == xclip.CLIP_FRAMES:
                pixels = self._processor.image_processor(clip, return_tensors="pt").pixel_values
                video = self._xclip.get_video_features(pixel_values=pixels.to(self.precision))
                (video.pooler_output @ self._labels.T).softmax(dim=-1)
                self.inferred.update(clips=1, frames=len(clip))
                clip = []


class FastAssembly(StockAssembly):
    """Every library in its documented fast mode. Emulated, bfloat16 would be a slow one."""

    backend = "pyav"
    precision = torch.bfloat16 if has_bfloat16() else torch.float32

    def __init__(self, yolo_weights: Path, folder: Path) -> None:
        # Dynamic, or it would pad every frame to a square.
        exported = YOLO(shutil.copy(yolo_weights, folder)).export(format="openvino", dynamic=True)
        super().__init__(Path(exported))
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)

    def flow(self, before: Array, after: Array) -> None:
        self._flow.calc(before, after, None)  # type: ignore[call-overload]


def _frames(file: Path, wanted: Container[int]) -> Iterator[tuple[int, Array]]:
    capture, number = cv2.VideoCapture(str(file)), 0
    while capture.grab():
        if number in wanted:
            yield number, capture.retrieve()[1]
        number += 1
