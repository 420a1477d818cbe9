"""Reading a still image as it is meant to be seen."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from schemas.errors import BadInputError
from workers.video.errors import IncompleteError, raise_if_machine_fault
from workers.video.framing import read_ending
from workers.video.limits import TOO_MANY_PIXELS, check_pixels
from workers.video.picture import Picture

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")


def read_still(file: Path) -> Picture | None:
    """The picture in `file`, or None if it is not a still image."""
    ending = read_ending(file)
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(file, formats=_FORMATS) as image,
        ):
            check_pixels(*image.size)
            if image.format in ("GIF", "PNG") and getattr(image, "is_animated", False):
                return None
            if image.format not in ("BMP", "TIFF"):  # where zeros are black
                ending.check_filled()
            return Picture.from_rgb(np.asarray(_in_srgb(ImageOps.exif_transpose(image))))
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise BadInputError(TOO_MANY_PIXELS) from None
    except (OSError, RuntimeError, SyntaxError, ValueError) as error:
        raise_if_machine_fault(error)
        raise IncompleteError("the image cannot be read to its end") from error


def _in_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        try:
            srgb = ImageCms.createProfile("sRGB")
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        except (ImageCms.PyCMSError, OSError):
            pass  # viewers also ignore a profile that they cannot use
    return image.convert("RGB")
