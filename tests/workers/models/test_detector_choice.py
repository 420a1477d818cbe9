import pytest

from schemas.errors import ModelUnavailableError
from workers.models import detector, detector_choice
from workers.models.conversion import converted


def test_a_detector_is_known_by_its_weights_and_not_its_name(tmp_path):
    def revision(name, content):
        (tmp_path / name).write_bytes(content)
        return detector_choice.named(str(tmp_path / name), tmp_path).revision

    assert revision("a.pt", b"one") == revision("b.pt", b"one") != revision("a.pt", b"two")


@pytest.mark.parametrize("name", ["/no/such/file.pt", "./best.pt", "weights/best.pt"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(ModelUnavailableError, match=f"{name} does not exist"):
        detector_choice.named(name, tmp_path)


def test_a_file_that_holds_no_model_is_refused_with_the_reason(tmp_path):
    (tmp_path / "notes.pt").write_text("not a model")
    chosen = detector_choice.named(str(tmp_path / "notes.pt"), tmp_path)
    with pytest.raises(ModelUnavailableError, match=r"notes\.pt cannot be loaded: \S"):
        converted(detector.recipe(chosen, tmp_path), tmp_path)
