"""The captioner on generated pictures and on COCO, through the real ResNet.

    python -m benchmarks.captions

Figures are from pictures that chose nothing: neither the weights nor the round to stop at.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks import captioned, report
from benchmarks.inputs import data
from schemas.learning import Split
from schemas.settings import settings
from workers.captions import encoding, gate, scoring
from workers.captions.examples import Example
from workers.captions.model import Captioner
from workers.captions.names import Names
from workers.captions.training import train
from workers.captions.words import bare
from workers.models import runner

TARGET = 0.6
TAUGHT, TESTED = 300, 300

_SPLITS = [*[Split.TRAINING] * 8, Split.VALIDATION, Split.GATE]


def generated(network: runner.Runner, pictures: Sequence[captioned.Captioned]) -> list[Example]:
    names = Names(dict.fromkeys(captioned.CAST, ()))
    jpegs = [encoding.shrunk(each.rgb) for each in pictures]
    return _examples(network, jpegs, [[names.slotted(each.caption)] for each in pictures])


def coco(network: runner.Runner) -> list[Example]:
    listed = json.loads(data("coco/annotations/captions_val2017.json").read_text())
    images = sorted(listed["images"], key=lambda image: image["id"])
    jpegs = [(data("coco/val2017") / image["file_name"]).read_bytes() for image in images]
    captions = [
        [each["caption"] for each in listed["annotations"] if each["image_id"] == image["id"]]
        for image in images
    ]
    return _examples(network, jpegs, captions)


def _examples(
    network: runner.Runner, jpegs: Sequence[bytes], captions: Sequence[Sequence[str]]
) -> list[Example]:
    return [
        Example(grid, captions[place], _SPLITS[place % len(_SPLITS)])
        for place, grid in enumerate(encoding.grids(network, jpegs))
    ]


def trained(name: str, examples: Sequence[Example]) -> tuple[Captioner, bool]:
    started = time.perf_counter()
    outcome = train(examples, None, seed=0, progress=lambda _: None)
    assert outcome.captioner
    verdict, megabytes = outcome.report.gate, len(outcome.captioner.to_bytes()) / 1e6
    print(
        f"{name}: {len(outcome.curve)} rounds in {time.perf_counter() - started:.0f} s, "
        f"{megabytes:.1f} MB, {'passed' if verdict.passed else 'refused'}: {verdict.reason}."
    )
    return outcome.captioner, verdict.passed


def figures(captioner: Captioner, examples: Sequence[Example]) -> dict[str, float]:
    said = gate.captions_by(captioner, examples, lambda: None)
    return scoring.measures(said, [each.captions for each in examples])


def shuffled(examples: Sequence[Example]) -> list[Example]:
    order = np.random.default_rng(0).permutation(len(examples))
    return [replace(each, grid=examples[at].grid) for each, at in zip(examples, order, strict=True)]


def attention_on_shapes(
    captioner: Captioner, pictures: Sequence[captioned.Captioned], examples: Sequence[Example]
) -> tuple[float, float]:
    """The share of it that is in cells under the shapes as it names them, and those cells'."""
    shares = []
    for picture, example in zip(pictures, examples, strict=True):
        written, (rows, columns, _) = captioner.write(example.grid), example.grid.shape
        left, top, right, bottom = np.clip(picture.box, 0, 1) * [columns, rows, columns, rows]
        under = np.zeros((rows, columns))
        under[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))] = 1
        shares += [
            ((attention * under).sum(), under.mean())
            for word, attention in zip(written.words, written.attention, strict=True)
            if bare(word).removesuffix("s") in {*captioned.COLOURS, *captioned.KINDS}
        ]
    on_shapes, area = np.mean(shares, axis=0)
    return on_shapes, area


def milliseconds(network: runner.Runner, captioner: Captioner) -> float:
    """Of processor time, for one photo at a time, from its JPEG to its words."""
    times = []
    for jpeg in [path.read_bytes() for path in data("coco/val2017").iterdir()]:
        started = time.process_time()
        captioner.write(next(encoding.grids(network, [jpeg])))
        times.append(time.process_time() - started)
    return 1000 * float(np.median(times))


def main() -> None:
    network = runner.load(encoding.RECIPE, settings().cache)
    pictures = list(captioned.pictures(TESTED, seed=1))
    tests, photos = generated(network, pictures), coco(network)
    of_shapes, has_passed = trained("Shapes", generated(network, [*captioned.pictures(TAUGHT)]))
    of_photos, _ = trained("COCO", photos)
    on_shapes, area = attention_on_shapes(of_shapes, pictures, tests)
    print(f"Attention on the shapes: {on_shapes:.2f}, where even attention gives {area:.2f}.")
    print(f"A 640-pixel photo takes {milliseconds(network, of_photos):.0f} ms of processor time.\n")

    held_out = [each for each in photos if each.split is Split.GATE]
    rows = {
        "Shapes": figures(of_shapes, tests),
        "Shapes, shuffled": figures(of_shapes, shuffled(tests)),
        "COCO": figures(of_photos, held_out),
        "COCO, shuffled": figures(of_photos, shuffled(held_out)),
    }
    report.header("Pictures", *rows["Shapes"])
    for name, row in rows.items():
        report.row(name, *(f"{each:.3f}" for each in row.values()))
    own, blind = rows["Shapes"]["BLEU-4"], rows["Shapes, shuffled"]["BLEU-4"]
    report.conclude(
        {
            f"BLEU-4 of {TARGET}": own >= TARGET,
            "twice shuffled": own > 2 * blind,
            "gate": has_passed,
        }
    )


if __name__ == "__main__":
    main()
