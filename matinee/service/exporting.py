"""Exports for other programs. Each call raises before its first byte, and then streams."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from matinee.service import browsing
from schemas.errors import BadInputError, MatineeError
from storage import vectors
from storage.database import snapshot
from workers.drafts import draft_of
from workers.exports import layouts, otio, webvtt, writers
from workers.exports.formats import Format

__all__ = ["FORMATS", "SHOT_FORMATS", "Format", "catalogue", "save", "shots", "similar"]

FORMATS = (Format.JSONL, Format.JSON, Format.CSV, Format.PARQUET)
SHOT_FORMATS = (Format.CSV, Format.OTIO, Format.VTT)


def catalogue(format: Format | str) -> Iterator[bytes]:
    format = _one_of(FORMATS, format, "The catalogue")
    return writers.write(browsing.everything(), layouts.TRAILERS, format)


def similar(format: Format | str, count: int = 10, tags: Sequence[str] = ()) -> Iterator[bytes]:
    """What `browsing.similar` gives for each film, all from the version that is served now."""
    from workers.exports.top_lists import top_lists  # and with it numpy

    format = _one_of(FORMATS, format, "Similar films")
    if count < 1:
        raise BadInputError("Ask for at least one similar film.")
    # Read before the first byte, so that a slow reader holds up no swap and no pruning.
    with snapshot() as db:
        version, score_map, trailers = vectors.served(db, tags)
    return writers.write(top_lists(trailers, version, score_map, count), layouts.TOP_LISTS, format)


def shots(reference: str, format: Format | str) -> Iterator[bytes]:
    format = _one_of(SHOT_FORMATS, format, "Shots")
    trailer = browsing.show(reference)
    if not trailer.shots:
        raise browsing.unanalysed(trailer)
    if format is Format.OTIO:
        return iter([otio.timeline(trailer)])
    if format is Format.VTT:
        return iter([webvtt.cues(trailer)])
    return writers.write([trailer], layouts.SHOTS, format)


def save(pieces: Iterable[bytes], file: Path) -> None:
    try:
        # Something like /dev/stdout must stay what it is, so it is written in place.
        is_special = file.is_symlink() or (file.exists() and not file.is_file())
        with nullcontext(file) if is_special else draft_of(file) as path, path.open("wb") as out:
            out.writelines(pieces)
    except OSError as error:
        raise MatineeError(f"{file} cannot be written: {error.strerror}.") from error


def _one_of(formats: Sequence[Format], asked: Format | str, what: str) -> Format:
    if asked not in formats:
        raise BadInputError(f"{what} cannot be written as {asked}. Use {', '.join(formats)}.")
    return Format(asked)
