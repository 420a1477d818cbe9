"""Both runners give what the model's own library gives."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoProcessor, XCLIPModel

from schemas.errors import ModelUnavailableError
from schemas.settings import settings
from tests.media import BIKES
from tests.tiny_yolo import backdrop, draw
from workers.models import detector, detector_choice, hub, runner, xclip
from workers.models.conversion import GRAPH, converted
from workers.models.detector import ObjectFinder
from workers.models.networks.xclip import KINETICS_400
from workers.models.openvino_runner import OpenVinoRunner
from workers.models.torch_runner import TorchRunner
from workers.video.packs import Sample
from workers.video.picture import WHOLE
from workers.video.reader import Video

# Where there is no GPU, the CUDA runner's code still runs, in half precision, on the CPU.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def load(recipe, kind):
    if kind == "default":
        return runner.load(recipe, settings().cache)
    return TorchRunner(recipe.build(), DEVICE)


def sample(pixels, times=(0,)):
    return Sample(0, 1, list(times), WHOLE, np.stack(pixels))


@pytest.fixture(scope="module")
def street():
    return list(Video(BIKES))[80:130:10]


@pytest.fixture(scope="module")
def clips(street):
    frames = [picture.rgb((224, 224)) for picture in street]
    return [sample(frames[:2], [0, 0, 0, 0, 0, 0, 1, 1]), sample(frames[4:], [5] * 8)]


@pytest.fixture(scope="module")
def expected_readings(clips):
    folder = hub.snapshot(xclip.NAME, xclip.REVISION)
    processor, model = AutoProcessor.from_pretrained(folder), XCLIPModel.from_pretrained(folder)
    filled = [list(c.pixels[np.unique(c.times, return_inverse=True)[1]]) for c in clips]
    with torch.no_grad():
        output = model(
            **processor.tokenizer(KINETICS_400, padding=True, return_tensors="pt"),
            **processor.image_processor(filled, return_tensors="pt"),
        )
        frames = model.visual_projection(output.vision_model_output.pooler_output)
    vectors = torch.nn.functional.normalize(frames.view(len(clips), 8, -1).mean(dim=1))
    return list(zip(vectors.numpy(), output.logits_per_video.softmax(dim=1).numpy(), strict=True))


@pytest.mark.parametrize("kind", ["default", "half"])
def test_xclip_on_distinct_frames_equals_transformers_on_all_eight(clips, expected_readings, kind):
    readings = [reading for _, reading in xclip.XClip(load(xclip.RECIPE, kind)).read(clips)]
    for reading, (vector, actions) in zip(readings, expected_readings, strict=True):
        assert reading.vector @ vector > 0.998
        best = np.argsort(-actions)[:5]
        assert reading.actions.argmax() == best[0]
        assert reading.actions[best] == pytest.approx(actions[best], rel=0.2)
        assert np.sqrt(reading.actions * actions).sum() > 0.97


@pytest.mark.parametrize("kind", ["default", "half"])
def test_yolo_equals_ultralytics_on_pictures_of_several_shapes(setup, tiny_yolo, tmp_path, kind):
    pictures = [
        draw(backdrop(seed, *size), label, (0.2, 0.3, 0.6, 0.75))
        for seed, (size, label) in enumerate(
            [((96, 96), "box"), ((96, 96), "ball"), ((96, 64), "box")]
        )
    ]
    np.savez(tmp_path / "pictures.npz", *pictures)
    # Apart, since Ultralytics patches the process that imports it.
    script = """
import sys, numpy, ultralytics
for picture in numpy.load(sys.argv[2]).values():
    boxes = ultralytics.YOLO(sys.argv[1]).predict(picture[..., ::-1], verbose=False)[0].boxes
    print(len(boxes), *boxes.cls[:1].tolist(), *boxes.conf[:1].tolist(), *boxes.xyxyn[0].tolist())
"""
    command = [sys.executable, "-c", script, tiny_yolo, tmp_path / "pictures.npz"]
    lines = subprocess.check_output(command, text=True).splitlines()[-len(pictures) :]

    finder = ObjectFinder(load(detector.recipe(setup.detector, setup.cache_folder), kind))
    found = [boxes for _, boxes in finder.find(sample([each]) for each in pictures)]
    for boxes, line in zip(found, lines, strict=True):
        ours = [len(boxes.scores), boxes.classes[0], boxes.scores[0], *boxes.corners[0]]
        assert ours == pytest.approx([float(word) for word in line.split()], abs=0.03)


def test_converted_detr_equals_torch_on_shapes_that_it_was_not_traced_with(street):
    chosen = detector_choice.named(detector_choice.DETR, settings().cache)
    recipe = detector.recipe(chosen, settings().cache)
    batches = [(None, (street[0].rgb(size)[None],)) for size in ((640, 288), (352, 160))]
    exact = TorchRunner(recipe.build(), "cpu", torch.float32).run(batches)
    for (_, ours), (_, (boxes, scores, classes)) in zip(
        load(recipe, "default").run(batches), exact, strict=True
    ):
        sure = scores > 0.95
        assert sure.any()
        # In any row: DETR's queries compete for an object, and bfloat16 can change which wins.
        for box, label in zip(boxes[sure], classes[sure], strict=True):
            alike = ours[0][(ours[1] > 0.9) & (ours[2] == label)]
            assert np.abs(alike - box).max(axis=1).min() < 0.03


def test_a_model_loads_with_the_instruction_set_capped(setup):
    folder = converted(detector.recipe(setup.detector, setup.cache_folder), setup.cache_folder)
    script = """
import pathlib, sys
from workers.models.openvino_runner import OpenVinoRunner
print(*OpenVinoRunner(pathlib.Path(sys.argv[1])).facts["labels"])
"""
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    said = subprocess.check_output([sys.executable, "-c", script, folder], env=capped, text=True)
    assert set(said.split()) == {"box", "ball"}


def test_a_damaged_conversion_is_refused_with_its_cause(setup, tmp_path):
    recipe = detector.recipe(setup.detector, setup.cache_folder)
    copy = tmp_path / "openvino" / recipe.key
    shutil.copytree(converted(recipe, setup.cache_folder), copy)
    (copy / GRAPH).with_suffix(".bin").write_bytes(bytes(8))
    with pytest.raises(ModelUnavailableError, match=r"loaded: .*weights"), recipe.loading():
        OpenVinoRunner(copy)


class Cramped(torch.nn.Module):
    """A detector on a card that holds only so many pictures. It finds each one's brightness."""

    def __init__(self, room):
        super().__init__()
        self.room = room
        self.facts = {"labels": ["box"], "side": 64, "min_score": 0, "max_overlap": 1}

    def forward(self, pictures):
        if len(pictures) > self.room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        scores = pictures.float().mean(dim=(1, 2, 3))[:, None]
        return torch.tensor([[[0.0, 0, 1, 1]]] * len(pictures)), scores, scores.long() * 0


def brightnesses(network):
    samples = [sample([np.full((64, 64, 3), value, np.uint8)]) for value in range(1, 41)]
    found = runner.within_memory(lambda: list(ObjectFinder(network).find(samples)))
    return [boxes.scores[0] for _, boxes in found]


def test_a_gpu_that_runs_out_of_memory_gets_smaller_batches_and_loses_nothing():
    network = TorchRunner(Cramped(room=5), "cpu")
    assert (brightnesses(network), network.batch_scale) == (list(range(1, 41)), 4)


def test_a_gpu_with_no_room_at_all_is_not_the_trailers_fault():
    with pytest.raises(ModelUnavailableError, match="no memory left"):
        brightnesses(TorchRunner(Cramped(room=0), "cpu"))
