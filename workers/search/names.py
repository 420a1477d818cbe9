"""The people whom a search asks for."""

import re
from collections.abc import Mapping, Sequence

from workers.captions.names import Names
from workers.captions.spellings import folded

_MERE_JOINS = re.compile(r"(\W|\b(and|with)\b)*", re.I)


def named_in(text: str, people: Mapping[str, Sequence[str]]) -> tuple[set[str], str]:
    """Their names, and what else the text says, if anything. `people` gives each one's aliases."""
    # In a sentence, "prince" is only a word. Typed by itself, it is whoever has that name.
    whole = folded(text).split()
    for spellings in ({name: [name] for name in people}, people):
        called = {name for name in people if whole in (folded(e).split() for e in spellings[name])}
        if whole and len(called) == 1:
            return called, ""
    mentions = Names(people).find(text)
    for start, end, _ in reversed(mentions):
        text = text[:start] + text[end:]
    rest = "" if _MERE_JOINS.fullmatch(text) else " ".join(text.split())
    return {each.name for each in mentions}, rest
