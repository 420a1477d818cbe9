"""Whether a file can be analysed, found without decoding its video."""

from pathlib import Path

from workers.video.still import read_still
from workers.video.track import Track


def probe(file: Path) -> float:
    """The length in seconds, or 0 for a still.

    Raises IncompleteError if the file is cut short or may still be being copied, and plain
    BadInputError if it is sound alone, is not media, or is past a limit.
    """
    if read_still(file):
        return 0
    with Track(file) as track:
        for _ in track.packets():
            pass
        return track.duration
