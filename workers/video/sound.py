"""A file's sound, as stereo samples on the picture's clock."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from workers.arrays import Array
from workers.video.clock import Clock
from workers.video.limits import MAX_HOURS

RATE, LAYOUT, FORMAT = 48_000, "stereo", "fltp"

_MOST_DRIFT = RATE // 50  # samples; less is only the rounding of timestamps
_MOST_CHANNELS = 6


def main_sound(media: InputContainer) -> AudioStream | None:
    """The track that a player would choose."""
    known = [each for each in media.streams.audio if each.codec_context and each.rate]
    return max(known, key=lambda each: bool(each.disposition & Disposition.default), default=None)


def is_playable(sound: AudioStream) -> bool:
    codec = sound.codec_context
    return (
        codec is not None
        and codec.name == "aac"
        and codec.profile in ("LC", "HE-AAC", "HE-AACv2")
        and codec.layout.nb_channels <= _MOST_CHANNELS
        and bool(codec.extradata)
    )


def frames(
    media: InputContainer, sound: AudioStream, clock: Clock, origin: float
) -> Iterator[AudioFrame]:
    """Unbroken from time 0, which is `origin`: gaps are silence, and what overlaps is dropped."""
    written = 0
    for stamp, samples in _decoded(media, sound):
        early = 0
        if stamp is not None:
            start = round((clock.follow(stamp, samples.shape[1] / RATE) - origin) * RATE)
            if start > MAX_HOURS * 3600 * RATE:  # a wild timestamp, and no end of silence
                return
            if abs(start - written) > _MOST_DRIFT or not written:
                early = max(written - start, 0)
                while written < start:
                    silence = np.zeros((2, min(start - written, RATE)), np.float32)
                    yield _frame(silence, written)
                    written += silence.shape[1]
        if (kept := samples[:, early:]).size:
            yield _frame(kept, written)
            written += kept.shape[1]


def _decoded(media: InputContainer, sound: AudioStream) -> Iterator[tuple[float | None, Array]]:
    resampler, shape = AudioResampler(), None
    for packet in media.demux(sound):
        with suppress(av.FFmpegError):  # a glitch in the sound is no reason to show nothing
            for frame in sound.decode(packet):
                # A broadcast goes from stereo to surround and back.
                if shape != (shape := (frame.format.name, frame.layout.name, frame.rate)):
                    resampler = AudioResampler(FORMAT, LAYOUT, RATE)
                stamp, frame.pts = None if frame.pts is None else frame.time, None
                if parts := [each.to_ndarray() for each in resampler.resample(frame)]:
                    yield stamp, np.nan_to_num(np.hstack(parts))


def _frame(samples: Array, position: int) -> AudioFrame:
    frame = AudioFrame.from_ndarray(np.ascontiguousarray(samples), FORMAT, LAYOUT)
    frame.rate, frame.pts, frame.time_base = RATE, position, Fraction(1, RATE)
    return frame
