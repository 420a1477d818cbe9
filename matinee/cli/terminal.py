"""Results go to standard output. Progress and problems go to standard error."""

import codecs
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from pydantic_core import to_json
from rich.console import Console, RenderableType
from rich.text import Text

if TYPE_CHECKING:
    from rich.progress import Progress

Result = TypeVar("Result")

_PIPE_WIDTH = 160
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

_out = Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH)
_err = Console(highlight=False, markup=False, stderr=True)


def text(value: object, style: str = "") -> Text:
    """Anyone's words, kept from being read as markup or as commands to the terminal."""
    return Text("" if value is None else _CONTROL.sub("\ufffd", str(value)), style)


def line(value: object) -> Text:
    """To be copied, so never wrapped."""
    return Text(str(value), no_wrap=True, overflow="ignore")


def present(result: Result, render: Callable[[Result], RenderableType], *, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(to_json(result, indent=2) + b"\n")
    else:
        _out.print(render(result), crop=False)


def pipe(pieces: Iterable[bytes]) -> None:
    """Without the byte order mark, which is for spreadsheets and would trip the next program."""
    sys.stdout.buffer.writelines(piece for piece in pieces if piece != codecs.BOM_UTF8)


def say(message: str) -> None:
    _err.print(text(message), soft_wrap=True)


def complain(message: str) -> None:
    _err.print(text(message, "red"), soft_wrap=True)


def progress(label: str, updates: Iterable[tuple[float, int]]) -> None:
    """Draw a bar, from how much is done and of how much."""
    with _bar(keep=True) as bar:
        task = bar.add_task(label)
        for completed, total in updates:
            bar.update(task, completed=completed, total=total)


def counting(label: str, items: Iterable[Result], total: int) -> Iterator[Result]:
    with _bar(keep=False) as bar:
        yield from bar.track(items, total, description=label)


def _bar(*, keep: bool) -> "Progress":
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()
    is_hidden = not (keep or _err.is_terminal)
    return Progress(
        *columns, console=_err, refresh_per_second=4, transient=not keep, disable=is_hidden
    )


def steps(updates: Iterable[tuple[str, float]]) -> None:
    """Draw a bar with the current step's name, or where there is no terminal, name each step."""
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
    with Progress(*columns, console=_err, transient=True, disable=not _err.is_terminal) as bar:
        task = bar.add_task("", total=1)
        for step, shares in groupby(updates, key=lambda update: update[0]):
            if not _err.is_terminal:
                say(step)
            for _, share in shares:
                bar.update(task, description=f"{step:<40}", completed=share)
