"""From decoded frames to pictures as a player would show them: shape, way up and colours."""

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from workers.arrays import Array
from workers.video.colours import BLACK_LUMA, WHITE_LUMA, ColourSystem, Matrix, Transfer
from workers.video.picture import Picture
from workers.video.track import Track

# The code points of ITU-T H.273.
_UNSPECIFIED = 2
_MATRICES = {1: Matrix.BT709, 5: Matrix.BT601, 6: Matrix.BT601, 9: Matrix.BT2020, 10: Matrix.BT2020}
_TRANSFERS = {16: Transfer.PQ, 18: Transfer.HLG}

_NO_CHROMA = 128
_SHOWN_ON_PAGES = ("gif", "apng")  # so what is behind them is white, as it is behind a still


class Screen:
    """Set by the first frame. The coded size may change in mid-stream, but the screen does not."""

    def __init__(self, track: Track, first: VideoFrame) -> None:
        self._reformatter = VideoReformatter()
        self._tags = track.colour_tags
        self._backdrop = WHITE_LUMA if track.format in _SHOWN_ON_PAGES else BLACK_LUMA
        self._is_mirrored = is_mirrored(first)
        # FFmpeg reads a mirror as half a turn.
        self._turns = (round(first.rotation / 90) + 2 * self._is_mirrored) % 4
        width = max(round(first.width * track.pixel_shape), 1)
        self._size = (first.height, width) if self._turns % 2 else (width, first.height)

    def show(self, frame: VideoFrame, time: float) -> Picture:
        has_alpha = any(component.is_alpha for component in frame.format.components)
        if frame.format.is_rgb or frame.format.has_palette:
            planes, colours = self._rgb_planes(frame, has_alpha or frame.format.has_palette)
        else:
            planes, colours = self._yuv_planes(frame, has_alpha), self._colours(frame)
        planes = _flattened(planes, self._backdrop)
        if frame.interlaced_frame:
            planes = [_first_field(plane) for plane in planes]
        if self._is_mirrored:
            planes = [np.fliplr(plane) for plane in planes]
        return Picture(time, tuple(planes), self._size, colours, self._turns)

    def _rgb_planes(self, frame: VideoFrame, has_alpha: bool) -> tuple[list[Array], ColourSystem]:
        pixels = self._reformatter.reformat(frame, format="rgba" if has_alpha else "rgb24")
        array = pixels.to_ndarray()
        picture = Picture.from_rgb(array[..., :3])
        return [*picture.planes, *([array[..., 3]] if has_alpha else [])], picture.colours

    def _yuv_planes(self, frame: VideoFrame, has_alpha: bool) -> list[Array]:
        if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
            frame = self._reformatter.reformat(
                frame,
                format="yuva420p" if has_alpha else "yuv420p",
                src_color_range=ColorRange(frame.color_range),
                dst_color_range=ColorRange.MPEG,
            )
        return [
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        ]

    def _colours(self, frame: VideoFrame) -> ColourSystem:
        """Where they disagree, the container overrides the codec, as ISO 14496-12 has it."""
        matrix, transfer = self._tags or (_UNSPECIFIED, _UNSPECIFIED)
        is_hd = frame.width >= 1280 or frame.height > 576
        usual = _MATRICES.get(frame.colorspace, Matrix.BT709 if is_hd else Matrix.BT601)
        transfer = frame.color_trc if transfer == _UNSPECIFIED else transfer
        return ColourSystem(_MATRICES.get(matrix, usual), _TRANSFERS.get(transfer, Transfer.SDR))


def is_mirrored(frame: VideoFrame) -> bool:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False
    return bool(np.linalg.det(np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]) < 0)


def _flattened(planes: list[Array], backdrop: int) -> list[Array]:
    """Y, U and V, laid over a grey of luma `backdrop` if a fourth plane makes them transparent."""
    if len(planes) == 3 or planes[3].min() == 255:
        return planes[:3]
    flat: list[Array] = []
    for plane, behind in zip(planes[:3], (backdrop, _NO_CHROMA, _NO_CHROMA), strict=True):
        alpha = cv2.resize(planes[3], plane.shape[::-1])
        front = cv2.multiply(plane, alpha, scale=1 / 255)
        flat.append(cv2.addWeighted(front, 1, alpha, -behind / 255, behind))
    return flat


def _first_field(plane: Array) -> Array:
    """The two fields show different moments, so together they comb whatever moves."""
    return cv2.resize(plane[::2], plane.shape[::-1])
