"""The kinds of file that Matinee writes."""

from enum import StrEnum


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"
    OTIO = "otio"
    VTT = "vtt"

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self]


_MEDIA_TYPES = {
    Format.JSONL: "application/x-ndjson",
    Format.JSON: "application/json",
    Format.CSV: "text/csv; charset=utf-8",
    Format.PARQUET: "application/vnd.apache.parquet",
    Format.OTIO: "application/vnd.pixar.opentimelineio+json",
    Format.VTT: "text/vtt; charset=utf-8",
}
