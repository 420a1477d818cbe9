"""The CUDA runner against each library's default float32 calls, and against the CPU's results.

    python -m benchmarks.gpu

It needs no servers, downloads or footage: weights and pictures are random. Each made-up trailer
has its own length, and is timed the first time that it is seen, as real ones are.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from benchmarks import generated, report
from schemas.learning import Report
from workers.analysis.actions import LONGEST_SEQUENCE
from workers.arrays import Array
from workers.learning import cycle
from workers.learning.learnt import Learnt
from workers.learning.recipes import descent
from workers.models import runner
from workers.models.detector import ObjectFinder
from workers.models.runner import Recipe, Runner
from workers.models.torch_runner import TorchRunner
from workers.models.xclip import CLIP_FRAMES, RECIPE, SIDE, XClip
from workers.video.packs import Sample
from workers.video.picture import WHOLE

TARGET = 4
_MOST_ERROR = 0.1
_TRAILERS = 12
_CROWDED_MEGABYTES = 60
_HEIGHTS = (360, 268, 346, 480)  # at a width of 640: the shapes in which films come

Trailer = list[Sample]
random = np.random.default_rng(0)


def picture(width: int, height: int) -> Array:
    return cv2.resize(random.integers(0, 256, (12, 12, 3), np.uint8), (width, height))


def clip(distinct: int) -> Sample:
    times = np.linspace(0, distinct, CLIP_FRAMES, endpoint=False).astype(int).tolist()
    return Sample(0, 1, times, WHOLE, np.stack([picture(SIDE, SIDE) for _ in range(distinct)]))


def trailers(sample: Callable[[int], Sample]) -> list[Trailer]:
    lengths = random.integers(60, 150, len(_HEIGHTS) + _TRAILERS)
    return [[sample(number) for _ in range(length)] for number, length in enumerate(lengths)]


def milliseconds(work: Callable[[Trailer], object], given: Sequence[Trailer]) -> float:
    """For each sample. One trailer of each shape only warms up."""
    warming, timed = given[: len(_HEIGHTS)], given[len(_HEIGHTS) :]
    list(map(work, warming))
    began = perf_counter()
    list(map(work, timed))
    return 1000 * (perf_counter() - began) / sum(map(len, timed))


def compare(
    name: str, stock: Callable[[Sample], object], ours: Callable[[Trailer], object], given: Any
) -> bool:
    fast = milliseconds(ours, given)
    with torch.no_grad():
        slow = milliseconds(lambda trailer: list(map(stock, trailer)), given)
    report.row(name, f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.1f}")
    return slow / fast >= TARGET


def agree(name: str, found: Array, exact: Array) -> dict[str, bool]:
    """Random networks answer much alike to anything, so errors count against how answers vary."""
    error = np.linalg.norm(found - exact)
    share = error / np.linalg.norm(exact - exact.mean(axis=0))
    print(f"{name}: off by {share:.1%} of the spread between inputs", file=sys.stderr)
    return {name: bool(share < _MOST_ERROR)}


@contextmanager
def crowded(megabytes: int) -> Iterator[None]:
    """As if others had taken all but so much of the card."""
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + megabytes * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def shrinks(name: str, network: Runner, results: Callable[[], Array]) -> dict[str, bool]:
    roomy, usual = results(), network.batch_scale
    with crowded(_CROWDED_MEGABYTES):
        cramped = runner.within_memory(results)
    print(f"{name}: batches 1/{usual // network.batch_scale} of their size", file=sys.stderr)
    return {f"{name} shrinks": network.batch_scale < usual} | agree(name, cramped, roomy)


def on_both(recipe: Recipe, folder: Path) -> tuple[Runner, Runner]:
    return runner.load(recipe, folder), TorchRunner(recipe.build(), "cpu", torch.float32)


def as_tensor(pixels: Array) -> torch.Tensor:
    """On the card, so that the libraries' slow preprocessing does not flatter Matinee."""
    return torch.from_numpy(pixels).cuda().permute(0, 3, 1, 2) / 255


def xclip(folder: Path) -> dict[str, bool]:
    model: Any = transformers.XCLIPModel(transformers.XCLIPConfig()).eval()
    model.save_pretrained(folder)
    letters = sorted(ByteLevel.alphabet())
    words = [*letters, *(f"{each}</w>" for each in letters), "<|startoftext|>", "<|endoftext|>"]
    vocabulary = {word: number for number, word in enumerate(words)}
    transformers.CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    networks = on_both(Recipe("", RECIPE.builder, (str(folder), "")), folder)
    gpu, cpu = map(XClip, networks)
    model.cuda()

    def stock(sample: Sample) -> object:
        pixels = as_tensor(sample.pixels[np.array(sample.times)])[None]
        return model.get_video_features(pixel_values=pixels).pooler_output.cpu()

    def ours(trailer: Trailer) -> object:
        return list(gpu.read(trailer))

    whole = trailers(lambda _: clip(CLIP_FRAMES))
    usual = trailers(lambda _: clip(int(random.integers(1, CLIP_FRAMES + 1))))
    met = {
        "X-CLIP's speed": compare("X-CLIP, a clip of 8 distinct frames", stock, ours, whole),
        "its speed on trailers": compare("X-CLIP, 1 to 8 distinct frames", stock, ours, usual),
    }
    found, exact = ([reading for _, reading in each.read(usual[0])] for each in (gpu, cpu))
    for name in ("vector", "actions"):
        both = (np.array([vars(each)[name] for each in readings]) for readings in (found, exact))
        met |= agree(f"X-CLIP's {name}", *both)

    def vectors() -> Array:
        return np.array([reading.vector for _, reading in gpu.read(whole[0])])

    return met | shrinks("X-CLIP on a full card", networks[0], vectors)


def detector(name: str, recipe: Recipe, stock: Callable[[Sample], object]) -> dict[str, bool]:
    gpu, cpu = on_both(recipe, Path())
    given = trailers(
        lambda number: Sample(
            0, 1, [0], WHOLE, picture(640, _HEIGHTS[number % len(_HEIGHTS)])[None]
        )
    )
    is_fast = compare(f"{name}, a frame", stock, lambda t: list(ObjectFinder(gpu).find(t)), given)
    batch = [(None, (np.stack([picture(640, 352) for _ in range(8)]),))]
    [(_, ours)], [(_, exact)] = gpu.run(batch), cpu.run(batch)
    boxes = agree(f"{name}'s boxes", ours[0], exact[0])
    return {f"{name}'s speed": is_fast} | boxes | agree(f"{name}'s scores", ours[1], exact[1])


def yolo(folder: Path) -> dict[str, bool]:
    from ultralytics import YOLO

    weights = str(folder / "yolo.pt")
    untrained = YOLO("yolo11n.yaml")
    # Without statistics in its batch norms, the picture fades away before it reaches the head.
    untrained.model.cuda().train()
    for _ in range(200):
        untrained.model(as_tensor(np.stack([picture(640, 352) for _ in range(4)])))
    untrained.save(weights)
    model = YOLO(weights)
    recipe = Recipe("", "workers.models.networks.yolo:Yolo", (weights, weights))
    return detector("YOLO11n", recipe, lambda each: model.predict(each.pixels[0], verbose=False))


def detr(folder: Path) -> dict[str, bool]:
    # At the usual 0.02, every picture would get the same boxes.
    config = transformers.DetrConfig(id2label=dict.fromkeys(range(91), ""), init_std=0.06)
    model: Any = transformers.DetrForObjectDetection(config).eval()
    model.save_pretrained(folder)
    model.cuda()
    recipe = Recipe("", "workers.models.networks.detr:Detr", (str(folder), ""))
    return detector("DETR", recipe, lambda each: model(as_tensor(each.pixels)).logits.cpu())


def training() -> dict[str, bool]:
    """A whole comparison on made-up films. The two devices draw different random numbers."""
    catalogue = generated.catalogue(list(generated.films(2000, LONGEST_SEQUENCE)), viewings=True)

    def train(device: str) -> Report:
        began = perf_counter()
        with patch.object(descent, "has_gpu", lambda: device != "CPU"):
            trained = descent.wherever_it_fits(lambda: cycle.train(catalogue, Learnt())).report
        print(f"Training on the {device}: {perf_counter() - began:.1f} s", file=sys.stderr)
        return trained

    gpu, again, cpu = train("GPU"), train("GPU"), train("CPU")
    with crowded(0):
        fallen_back = train("CPU, after a full GPU")
    gaps = [
        abs(measures[measure] - cpu.parts[part].validation[recipe][measure])
        for part, measure in (("similarity", "recall"), ("genres", "average_precision"))
        for recipe, measures in gpu.parts[part].validation.items()
    ]
    print(f"Each recipe's validation score is within {max(gaps):.3f} of the CPU's", file=sys.stderr)
    return {
        "the same report twice": gpu == again,
        "training's results": max(gaps) < 0.05,
        "training on a full card": fallen_back == cpu,
    }


def main() -> None:
    if not runner.has_gpu():
        sys.exit("This benchmark needs a GPU.")
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    print(torch.cuda.get_device_name(), f"with torch {torch.__version__}", file=sys.stderr)
    report.header("What", "Library, ms", "Matinee, ms", "Ratio")
    met: dict[str, bool] = {}
    for measure in (xclip, yolo, detr):
        with TemporaryDirectory() as folder:
            met |= measure(Path(folder))
    report.conclude(met | training())


if __name__ == "__main__":
    main()
