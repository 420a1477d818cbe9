"""Tables, in which every cell is only text."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Column, Table
from rich.text import Text

from matinee.cli.terminal import text


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else text(value)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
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
