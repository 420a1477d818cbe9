"""From limited-range YUV, in any of the usual systems, to the sRGB that a viewer would see."""

from dataclasses import dataclass
from enum import Enum
from functools import cache

import cv2
import numpy as np

from workers.arrays import Array

BLACK_LUMA, WHITE_LUMA = 16, 235

_WHITE_NITS = 203  # where ITU-R BT.2408 puts paper white in HDR
_PEAK_NITS = 1000
_KNEE = 0.5  # HDR highlights are rolled off above this share of white
_GAMMA = 2.2
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


class Matrix(Enum):
    """The weights of red and blue in luma."""

    BT601 = (0.299, 0.114)
    BT709 = (0.2126, 0.0722)
    BT2020 = (0.2627, 0.0593)


class Transfer(Enum):
    SDR = "sdr"
    PQ = "pq"
    HLG = "hlg"


@dataclass(frozen=True)
class ColourSystem:
    matrix: Matrix = Matrix.BT601
    transfer: Transfer = Transfer.SDR

    def to_rgb(self, yuv: Array) -> Array:
        rgb = cv2.transform(yuv, _yuv_to_rgb(self.matrix)[:3])
        return rgb if self.transfer is Transfer.SDR else _tone_mapped(rgb, self.transfer)

    def from_rgb(self, rgb: Array) -> Array:
        return cv2.transform(rgb, _rgb_to_yuv(self.matrix)[:3])


@cache
def _rgb_to_yuv(matrix: Matrix) -> Array:
    red, blue = matrix.value
    luma = np.array([red, 1 - red - blue, blue])
    affine = np.eye(4)
    affine[0] = [*luma * 219 / 255, BLACK_LUMA]
    affine[1] = [*([0, 0, 1] - luma) / (1 - blue) * 112 / 255, 128]
    affine[2] = [*([1, 0, 0] - luma) / (1 - red) * 112 / 255, 128]
    return affine


@cache
def _yuv_to_rgb(matrix: Matrix) -> Array:
    return np.linalg.inv(_rgb_to_yuv(matrix))


@cache
def _light(transfer: Transfer) -> Array:
    """The light of each 8-bit code, with white at 1. The constants are ITU-R BT.2100's."""
    code = np.linspace(0, 1, 256)
    if transfer is Transfer.PQ:
        power = code ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = _PEAK_NITS * np.where(code <= 0.5, code**2 / 3, upper) ** 1.2
    return np.asarray(nits / _WHITE_NITS, np.float32)


def _tone_mapped(rgb: Array, transfer: Transfer) -> Array:
    light = np.maximum(cv2.transform(_light(transfer)[rgb], _BT2020_TO_BT709), 0)
    # Scaling all three channels by the brightest keeps a highlight's hue.
    peak = np.maximum(light.max(axis=2, keepdims=True), _KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    rolled = _KNEE + (1 - _KNEE) * excess / (1 + excess)  # slowly: HDR goes far past white
    return np.asarray(cv2.convertScaleAbs((light * rolled / peak) ** (1 / _GAMMA), alpha=255))
