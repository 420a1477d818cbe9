"""Tables, in which every cell is only text."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from rich import box
from rich.console import RenderableType
from rich.segment import Segment, Segments
from rich.table import Column, Table
from rich.text import Text

from matinee.cli.terminal import text

_MOST_DRAWN = 1000  # rows; laying out more takes seconds, so they are plain lines


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else text(value)


def table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> RenderableType:
    if len(rows) > _MOST_DRAWN:
        lines = (" | ".join(_cell(value).plain for value in row) for row in (headers, *rows))
        return Segments([Segment("".join(f"{' '.join(line.split())}\n" for line in lines))])
    columns = (Column(header, overflow="fold") for header in headers)
    drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        drawn.add_row(*map(_cell, row))
    return drawn


def facts(named: Mapping[str, object]) -> Table:
    drawn = Table.grid(Column(style="dim", min_width=11), Column(overflow="fold"), padding=(0, 1))
    for name, value in named.items():
        if value:
            drawn.add_row(name, _cell(value))
    return drawn


def moment(when: datetime) -> str:
    return f"{when.astimezone():%Y-%m-%d %H:%M:%S}"
