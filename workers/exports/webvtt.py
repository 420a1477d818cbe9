"""A trailer's captions as WebVTT: a cue for each shot."""

from html import escape

from schemas.records import TrailerDetails

_STILL_SECONDS = 5  # a cue must end after it starts


def cues(trailer: TrailerDetails) -> bytes:
    blocks = [
        f"{number}\n{_clock(shot.start)} --> {_clock(shot.end or _STILL_SECONDS)}\n"
        + escape(" ".join(shot.caption.split()), quote=False)
        for number, shot in enumerate(trailer.shots, 1)
        if shot.caption
    ]
    return ("\n\n".join(["WEBVTT", *blocks]) + "\n").encode()


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
