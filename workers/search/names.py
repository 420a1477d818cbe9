"""The people whom a search asks for."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from workers.captions.names import Names
from workers.captions.spellings import folded

_MERE_JOINS = re.compile(r"(\W|\b(and|with)\b)*", re.I)

_Owners = dict[tuple[str, ...], set[str]]  # by the words of a spelling


def named_in(text: str, people: Mapping[str, Sequence[str]]) -> tuple[set[str], str]:
    """Their names, and what else the text says, if anything. `people` gives each one's aliases."""
    names, by_name, by_alias = _indexed(tuple((name, *aliases) for name, aliases in people.items()))
    # In a sentence, "prince" is only a word. Typed by itself, it is whoever has that name.
    whole = _words(text)
    for each in (by_name, by_alias):
        if whole and len(called := each.get(whole, ())) == 1:
            return set(called), ""
    mentions = names.find(text)
    for start, end, _ in reversed(mentions):
        text = text[:start] + text[end:]
    rest = "" if _MERE_JOINS.fullmatch(text) else " ".join(text.split())
    return {each.name for each in mentions}, rest


@lru_cache(maxsize=1)  # with thousands of people, this takes longer than the search
def _indexed(people: tuple[tuple[str, ...], ...]) -> tuple[Names, _Owners, _Owners]:
    by_name: _Owners = defaultdict(set)
    by_alias: _Owners = defaultdict(set)
    for name, *aliases in people:
        by_name[_words(name)].add(name)
        for alias in aliases:
            by_alias[_words(alias)].add(name)
    return Names({name: aliases for name, *aliases in people}), by_name, by_alias


def _words(text: str) -> tuple[str, ...]:
    return tuple(folded(text).split())
