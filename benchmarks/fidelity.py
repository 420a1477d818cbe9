"""What X-CLIP's fast path loses against float32 on all eight frames and all 400 actions.

    python -m benchmarks.fidelity

The fast path is this machine's runner and precision, with frames that barely differ encoded once,
and only a shortlist of actions scored exactly. Both were tuned on `trailers/`.
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks import report
from benchmarks.inputs import data
from schemas.settings import settings
from workers.analysis.actions import FRAME_PRICE, clip_of
from workers.arrays import Array
from workers.models import runner
from workers.models.networks.xclip import KINETICS_400, XClipNetwork
from workers.models.torch_runner import TorchRunner
from workers.models.xclip import RECIPE, XClip
from workers.video.decode import decode
from workers.video.spans import Span

LEAST_COSINE = 0.99
MOST_POINTS_LOST = 2


def read(model: XClip, spans: Sequence[Span], frame_price: float) -> tuple[Array, str, int]:
    """Each clip's vector, the video's action, and how many frames were encoded."""
    readings = list(model.read(clip_of(span, frame_price) for span in spans))
    actions = sum(clip.seconds * reading.actions for clip, reading in readings)
    vectors = np.array([reading.vector for _, reading in readings])
    return vectors, model.actions[np.argmax(actions)], sum(len(clip.pixels) for clip, _ in readings)


def compare(name: str, fast: XClip, exact: XClip, truth: dict[Path, str | None]) -> bool:
    cosines: list[float] = []
    encoded = fast_right = exact_right = 0
    for file, label in truth.items():
        spans: list[Span] = []
        decode(file, spans.append)
        vectors, action, frames = read(fast, spans, FRAME_PRICE)
        exact_vectors, exact_action, _ = read(exact, spans, 0)
        cosines += (vectors * exact_vectors).sum(axis=1).tolist()
        encoded += frames
        fast_right, exact_right = (
            fast_right + (action == label),
            exact_right + (exact_action == label),
        )
    top_1 = [f"{n / len(truth):.3f}" if exact_right else "-" for n in (fast_right, exact_right)]
    report.row(
        name, len(cosines), f"{encoded / len(cosines):.1f}", f"{np.mean(cosines):.4f}", *top_1
    )
    lost = 100 * (exact_right - fast_right) / len(truth)
    return bool(np.mean(cosines) >= LEAST_COSINE) and lost <= MOST_POINTS_LOST


def main() -> None:
    with data("actions/labels.csv").open() as labels:
        actions = {data("actions") / row["file"]: row["label"] for row in csv.DictReader(labels)}
    sets = {"trailers": dict.fromkeys(sorted(data("trailers").iterdir())), "actions": actions}
    fast = XClip(runner.load(RECIPE, settings().cache))
    network = XClipNetwork(*RECIPE.arguments).eval()
    network.shortlist = len(KINETICS_400)
    exact = XClip(TorchRunner(network, "cpu", torch.float32))
    report.header("Set", "Clips", "Frames encoded of 8", "Mean cosine", "Top-1", "Top-1, exact")
    report.conclude(
        {f"the quality rule on {name}": compare(name, fast, exact, sets[name]) for name in sets}
    )


if __name__ == "__main__":
    main()
