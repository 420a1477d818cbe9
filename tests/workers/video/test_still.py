import numpy as np
import pytest
from PIL import Image

from schemas.errors import BadInputError
from tests.media import BIKES, scene, write_still
from workers.video.still import read_still


def pixels(file):
    picture = read_still(file)
    return picture.rgb(picture.size)


@pytest.mark.parametrize(
    ("name", "mode", "stored", "seen"),
    [
        ("rgb.png", "RGB", (200, 100, 20), (200, 100, 20)),
        ("clear.png", "RGBA", (200, 0, 0, 0), (255, 255, 255)),
        ("print.jpg", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("deep.png", "I;16", 0x8000, (128, 128, 128)),
        ("web.webp", "RGB", (20, 100, 200), (20, 100, 200)),
    ],
)
def test_each_kind_of_image_has_its_colours(tmp_path, name, mode, stored, seen):
    Image.new(mode, (40, 30), stored).save(tmp_path / name)
    assert pixels(tmp_path / name).mean(axis=(0, 1)) == pytest.approx(seen, abs=3)


def test_exif_rotation_is_applied(tmp_path):
    rgb = np.zeros((40, 80, 3), np.uint8)
    rgb[:, :24] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned clockwise
    Image.fromarray(rgb).save(tmp_path / "a.jpg", exif=exif)
    upright = pixels(tmp_path / "a.jpg")
    assert upright.shape == (80, 40, 3)
    assert upright[:20].min() > 240


def test_a_video_is_not_a_still():
    assert read_still(BIKES) is None


def test_a_truncated_image_is_refused(tmp_path):
    file = write_still(tmp_path / "a.jpg", scene(1))
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(BadInputError, match="damaged or incomplete"):
        read_still(file)


@pytest.mark.parametrize("side", [12_000, 20_000])
def test_a_huge_image_is_refused_unread(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "a.png")
    with pytest.raises(BadInputError, match="megapixels"):
        read_still(tmp_path / "a.png")
