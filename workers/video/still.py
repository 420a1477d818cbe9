"""Reading a still image as it is meant to be seen."""

import io
import struct
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base

from schemas.errors import BadInputError
from workers.arrays import Array
from workers.video.errors import IncompleteError, raise_if_machine_fault
from workers.video.framing import Ending, read_ending
from workers.video.limits import TOO_MANY_PIXELS, check_pixels
from workers.video.picture import Picture

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")  # PPM: all of Netpbm
_WHITES = ((1, 16), (255, 255), (65_535, 65_535))  # and the most that a highlight may reach


def read_still(file: Path) -> Picture | None:
    """The picture in `file`, or None if it is not a still image."""
    rgb = read_pixels(file)
    return None if rgb is None else Picture.from_rgb(rgb)


def read_pixels(file: Path) -> Array | None:
    """The same as RGB."""
    ending = read_ending(file)
    try:
        with warnings.catch_warnings(action="ignore"):  # of large pictures and odd metadata
            return _read_rgb(file, ending)
    except Image.DecompressionBombError:
        raise BadInputError(TOO_MANY_PIXELS) from None
    except (OSError, RuntimeError, SyntaxError, ValueError, struct.error, cv2.error) as error:
        raise_if_machine_fault(error)
        raise IncompleteError("the image cannot be read to its end") from error


def _read_rgb(file: Path, ending: Ending) -> Array | None:
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        return _read_float_tiff(file)
    with image:
        check_pixels(*image.size)
        if image.format in ("GIF", "PNG") and getattr(image, "is_animated", False):
            return None
        if image.format not in ("BMP", "TIFF", "PPM"):  # where zeros are black
            ending.check_filled()
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(_in_srgb(image))


def _read_float_tiff(file: Path) -> Array | None:
    """Pillow reads these only in grey."""
    with file.open("rb") as opened:
        if opened.read(4) not in (b"II*\0", b"MM\0*"):
            return None
        opened.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(opened)
        width, height = tags.get(Base.ImageWidth, 0), tags.get(Base.ImageLength, 0)
    check_pixels(width, height)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_BGR
    if not width * height or (bgr := cv2.imread(str(file), flags)) is None:
        raise IncompleteError("it is a TIFF that cannot be read")
    return _in_eight_bits(bgr)[..., ::-1]


def _in_eight_bits(pixels: Array) -> Array:
    """Floats and wide integers do not say what white is. It is the usual one that fits."""
    brightest = float(np.nanmax(pixels))
    white = next((usual for usual, most in _WHITES if brightest <= most), brightest)
    return np.asarray(cv2.convertScaleAbs(np.fmax(pixels, 0, out=pixels), alpha=255 / white))


def _in_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("F", "I"):
        image = Image.fromarray(_in_eight_bits(np.array(image)))
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        clear = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(clear, mask=clear)
    if profile and image.mode in ("RGB", "CMYK"):
        try:
            srgb = ImageCms.createProfile("sRGB")
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        except (ImageCms.PyCMSError, OSError):
            pass  # viewers also ignore a profile that they cannot use
    return image if image.mode == "RGB" else image.convert("RGB")
