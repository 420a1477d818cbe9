"""Links that stand behind a cell's text."""

import html
import re
from collections.abc import Callable
from typing import Self
from urllib.parse import unquote

from schemas.errors import BadInputError
from schemas.links import is_link, without_secrets

_TERM = r'"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+'
_JOINED = rf"(?:{_TERM})(?:\s*&\s*(?:{_TERM}))*"
_FORMULA = re.compile(rf"=\s*HYPERLINK\(\s*({_JOINED})\s*(?:[,;]\s*({_JOINED})?.*)?\)", re.I)
_MARKUP = re.compile(r"""\[.*\]\((\S+)\)|<a\s[^>]*href=["']([^"']+).*|<(\S+)>""", re.I)


class Linked(str):
    """A cell's text, with the link that a click on it opens."""

    link: str

    def __new__(cls, text: str, link: str) -> Self:
        cell = super().__new__(cls, text or link)
        cell.link = link
        return cell


def from_formula(formula: str, cell_at: Callable[[str], str] = lambda _: "") -> Linked | None:
    """For a HYPERLINK() of texts and cells, perhaps joined by &."""
    if not (found := _FORMULA.fullmatch(formula)):
        return None
    link, text = (
        [
            term[1:-1].replace('""', '"') if term[0] == '"' else cell_at(term.replace("$", ""))
            for term in re.findall(_TERM, argument, re.I)
        ]
        for argument in found.groups("")
    )
    return Linked("".join(text), "".join(link)) if all(link) else None


def target(cell: str) -> str:
    """The link behind the cell, or else its text."""
    if isinstance(cell, Linked):
        # Typing over a link keeps the old one behind it, so either could be meant.
        if is_link(cell) and _loosely(cell) != _loosely(cell.link) and not _is_cut_short(cell):
            shown, behind = without_secrets(cell), without_secrets(cell.link)
            raise BadInputError(f"The cell shows {shown} but leads to {behind}. Make them agree.")
        path = re.sub(r"^file://(/(?=\w:))?", "", cell.link)
        return cell.link if is_link(path) else unquote(path)
    if cell.startswith("="):
        return linked.link if (linked := from_formula(cell)) else cell
    if cell.startswith(("[", "<")) and (found := _MARKUP.fullmatch(cell)):
        return found[1] or found[3] or html.unescape(found[2])
    return cell


def _loosely(link: str) -> str:
    return unquote(link).partition("://")[2].partition("#")[0].rstrip("/")


def _is_cut_short(text: str) -> bool:
    return text.endswith(("...", "…"))
