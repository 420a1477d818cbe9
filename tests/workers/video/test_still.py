import numpy as np
import pytest
from PIL import Image

from schemas.errors import BadInputError
from tests.media import BIKES, write_still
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
        ("half.png", "LA", (0, 128), (127, 127, 127)),
        ("palette.gif", "P", (200, 100, 20), (200, 100, 20)),
        ("deep.tiff", "I;16B", 0x8000, (128, 128, 128)),
        ("wide.tiff", "I", 0x8000, (128, 128, 128)),
        ("float.tiff", "F", 0.5, (128, 128, 128)),
        ("float_bytes.tiff", "F", 100.0, (100, 100, 100)),
        ("grey.pgm", "L", 100, (100, 100, 100)),
        ("black.ppm", "RGB", (0, 0, 0), (0, 0, 0)),
        ("web.webp", "RGB", (20, 100, 200), (20, 100, 200)),
    ],
)
def test_each_kind_of_image_has_its_colours(tmp_path, name, mode, stored, seen):
    Image.new(mode, (40, 30), stored).save(tmp_path / name)
    assert pixels(tmp_path / name).mean(axis=(0, 1)) == pytest.approx(seen, abs=3)


@pytest.mark.parametrize(
    ("name", "white"), [("a.png", np.uint16(65_535)), ("a.tiff", np.float32(1))]
)
def test_deep_colour_images_have_their_colours(tmp_path, name, white):
    rgb = np.full((30, 40, 3), np.array([0.8, 0.4, 0.2]) * white, white.dtype)
    seen = pixels(write_still(tmp_path / name, rgb)).mean(axis=(0, 1))
    assert seen == pytest.approx((204, 102, 51), abs=3)


def test_a_clear_palette_entry_is_white(tmp_path):
    Image.new("P", (40, 30), (200, 0, 0)).save(tmp_path / "a.png", transparency=0)
    assert pixels(tmp_path / "a.png").min() > 250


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


@pytest.mark.parametrize("side", [12_000, 20_000])
def test_a_huge_image_is_refused_unread(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "a.png")
    with pytest.raises(BadInputError, match="megapixels"):
        read_still(tmp_path / "a.png")
