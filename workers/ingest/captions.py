"""Reading what a team has captioned: a table, COCO's JSON, or images with a .txt beside each."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unicodedata import normalize

from schemas.captions import clean
from schemas.errors import BadInputError
from schemas.records import Refusal
from workers.ingest import tables
from workers.ingest.folders import media_in
from workers.ingest.locations import locate
from workers.ingest.sheets import Limits, Row

LIMITS = Limits(megabytes=50, rows=200_000)

_NAMES = {
    "caption": "caption captions pie piedefoto leyenda legende cutline description text",
    "image": "image imagefile imagepath file filename filepath path photo picture imagen foto",
    "trailer": "trailer trailerid",
    "film": "externalid filmid film",
    "shot": "shot shotnumber",
    "time": "time seconds start",
}
_CLOCK = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,3}):)?(\d{1,6}(?:[.,]\d+)?(?:[Ee][+-]\d\d?)?)")


@dataclass(frozen=True)
class ShotPlace:
    reference: str
    number: int | None = None  # from 1, as `show` counts
    time: float | None = None


Captioned = tuple[Path | ShotPlace, str]


def read_folder(folder: Path) -> Iterator[Captioned | Refusal]:
    """Each line of an image's .txt is a caption."""
    for image in media_in(folder):
        try:
            data, _ = tables.load(str(image.with_suffix(".txt")), LIMITS)
            lines = list(filter(str.strip, tables.text_of(data).splitlines())) or [""]
            yield from [(image, clean(tables.words(line))) for line in lines]
        except BadInputError as error:
            yield Refusal(source=str(image), reason=str(error))


def read_file(data: bytes, name: str, folder: Path | None) -> Iterator[Captioned | Refusal]:
    """Relative paths start at `folder`. With None, only shots are accepted."""
    if rows := _from_coco(data):
        data = json.dumps(rows).encode()
    found = [t for t in tables.tables_in(data, name, LIMITS, _score) if _score(t.header)]
    if not found:
        raise BadInputError(
            "The file needs a header that names the columns 'caption' and 'image', or 'caption', "
            "'trailer' and either 'shot' or 'time'."
        )
    for table in found:
        yield from table.read(tables.named_columns(table.header, _NAMES), partial(_row, folder))


def _from_coco(data: bytes) -> list[dict[str, object]]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        document = json.loads(data)
        files = {each["id"]: each["file_name"] for each in document["images"]}
        said = document["annotations"]
        return [{"image": files.get(each["image_id"]), "caption": each["caption"]} for each in said]
    return []


def _score(row: Row) -> int:
    fields = tables.named_columns(row, _NAMES).keys()
    return "caption" in fields and not fields.isdisjoint({"image", "trailer", "film"})


def _row(folder: Path | None, cells: dict[str, str]) -> Captioned:
    caption = clean(tables.words(cells.get("caption", "")))
    if "image" in cells:
        if not isinstance(image := locate(cells["image"], folder), Path):
            raise BadInputError("A link cannot be captioned. Add it, and name its trailer.")
        return image, caption
    if cells.keys().isdisjoint({"trailer", "film"}):
        raise BadInputError("The row has no image or trailer.")
    prefix, field = ("", "trailer") if "trailer" in cells else ("ext:", "film")
    reference = prefix + tables.identifier(cells[field])
    if "shot" not in cells:
        time = _seconds(cells["time"]) if "time" in cells else None
        return ShotPlace(reference, time=time), caption
    if not re.fullmatch(r"[0-9]{1,9}", number := tables.identifier(cells["shot"])):
        raise BadInputError(f"'{cells['shot']}' is not the number of a shot.")
    return ShotPlace(reference, int(number)), caption


def _seconds(cell: str) -> float:
    if not (found := _CLOCK.fullmatch(normalize("NFKC", cell))):
        raise BadInputError(f"'{cell}' is not a time in the trailer. Write it like 83.5 or 1:23.5.")
    hours, minutes, seconds = (float(each.replace(",", ".")) for each in found.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
