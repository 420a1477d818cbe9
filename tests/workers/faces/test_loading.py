import sys

import huggingface_hub
import pytest

from benchmarks.inputs import dlib_faces
from schemas.errors import ModelUnavailableError
from schemas.people import FaceModel
from workers.faces import loading
from workers.faces.dlib_resnet import DlibResNet
from workers.faces.sface import SFace


def damaged(folder, family):
    for name in family.FILES:
        (folder / name).write_bytes(b"not a model")
    return folder


def test_when_the_hub_is_out_of_reach_the_error_says_what_to_fetch(monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ModelUnavailableError, match=r"yunet_2023mar\.onnx.*MATINEE_FACES"):
        loading.identify(None)


def test_a_machine_without_the_folder_says_which_files_it_needs(tmp_path):
    model = FaceModel(name="sface-0", folder=str(tmp_path / "elsewhere"))
    with pytest.raises(ModelUnavailableError, match=r"elsewhere.*sface_2021dec\.onnx"):
        loading.load(model, None)


def test_damaged_files_are_reported(tmp_path):
    with pytest.raises(ModelUnavailableError, match="may be damaged"):
        loading.identify(damaged(tmp_path, SFace))


def test_dlibs_files_without_dlib_say_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dlib", None)
    with pytest.raises(ModelUnavailableError, match="pip install"):
        loading.identify(damaged(tmp_path, DlibResNet))


def test_another_model_than_the_recorded_one_is_refused():
    with pytest.raises(ModelUnavailableError, match="--change-model"):
        loading.load(FaceModel(name="sface-0", folder=None), dlib_faces())
