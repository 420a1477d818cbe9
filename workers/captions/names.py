"""Finding the people of a list in captions, and putting slots where their names were."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workers.captions import english
from workers.captions.languages import ENGLISH, LANGUAGES
from workers.captions.spellings import Spellings, folded
from workers.captions.words import APOSTROPHES, LETTERS, SLOT, starts_sentence, word_set

_PART = re.compile(rf"(?!(?<=[{APOSTROPHES}])[sS]\b)(?:{LETTERS})")
_WITHIN_A_NAME = re.compile(rf"\s*|[-\u2010\u2011\u00b7\u30fb{APOSTROPHES}]")
_CONJUNCTIONS = "|".join(sorted({"&", *(language.conjunction for language in LANGUAGES)}))
_RUN = re.compile(
    rf"{SLOT}(?:(?:\s*,\s*{SLOT})*,?\s*(?:{_CONJUNCTIONS})\s*{SLOT}|(?:\s*,\s*{SLOT}){{2,}})+", re.I
)
_GENERATIONS = ("jr", "sr", "ii", "iii")
_ORDINARY = ENGLISH.small_words | english.OPENERS
# "In Washington" is a place, and "del Toro" is the end of some longer name.
_NOT_BEFORE_A_SURNAME = english.DETERMINERS | word_set(
    "in at on from over al bin da de del della den der di dos du el la le ter van von"
)
_LONGER_THAN_WORDS = 7  # "zendaya" is a name in any case, but "prince" and "common" are not


class Mention(NamedTuple):
    start: int
    end: int
    name: str


class _Part(NamedTuple):
    start: int
    end: int
    key: str
    is_capital: bool  # or of a script that has none
    is_joined: bool  # whether it could belong to one name with the part before


class Names:
    def __init__(self, people: Mapping[str, Sequence[str]]) -> None:
        """`people` gives each name's aliases."""
        keys = {name: _keys(name) for name in people}
        aliases = [(_keys(alias), name) for name in people for alias in people[name]]
        spelt = [(parts, name) for name, parts in keys.items()] + aliases
        self._spellings = Spellings((" ".join(parts), name) for parts, name in spelt)
        self._parts = {part for parts, _ in spelt for part in parts}
        self._most_parts = max((len(parts) for parts, _ in spelt), default=0) + 1  # a stray space
        self._surnames: dict[str, str | None] = {}
        for name, parts in keys.items():
            for place, part in enumerate(parts, 1):
                is_sole = part not in self._surnames and place == len(parts) and len(part) > 3
                self._surnames[part] = name if is_sole else None

    def find(self, text: str) -> list[Mention]:
        parts, first = _parts(text), 0
        found = []
        while first < len(parts):
            name, end = self._longest(text, parts, first)
            if name:
                found.append(Mention(parts[first].start, parts[end - 1].end, name))
            first = end
        return found

    def slotted(self, text: str) -> str:
        """Each run of names becomes one slot. Slots that are there already count as names."""
        for start, end, _ in reversed(self.find(text)):
            text = text[:start] + SLOT + text[end:]
        return _RUN.sub(SLOT, text)

    def _longest(self, text: str, parts: Sequence[_Part], first: int) -> tuple[str | None, int]:
        """Whose name starts at this part, and at which part to go on."""
        has_capitals, reach = not text.islower(), first + 1
        if has_capitals and not parts[first].is_capital and parts[first].key not in self._parts:
            return None, reach
        while reach < min(len(parts), first + self._most_parts) and parts[reach].is_joined:
            reach += 1
        for end in range(reach, first + 1, -1):
            if end < len(parts) and parts[end].is_joined and parts[end].key in _GENERATIONS:
                continue
            if name := self._in_full(parts[first:end], has_capitals=has_capitals):
                return name, end
        return self._in_a_word(text, parts, first), first + 1

    def _in_full(self, parts: Sequence[_Part], *, has_capitals: bool) -> str | None:
        first, last = parts[0], parts[-1]
        is_capital = first.is_capital and last.is_capital
        if not is_capital and first.key not in self._parts and last.key not in self._parts:
            return None
        if first.key in english.DETERMINERS and not last.is_capital:  # "the rock"
            return None
        key = " ".join(part.key for part in parts)
        # "Tom thanks" is one letter from a name, and only its case says that it is none.
        if is_capital or not has_capitals:
            return self._spellings.nearest(key)
        return self._spellings.exact(key)

    def _in_a_word(self, text: str, parts: Sequence[_Part], place: int) -> str | None:
        part = parts[place]
        if not part.is_capital:
            return self._spellings.exact(part.key) if len(part.key) >= _LONGER_THAN_WORDS else None
        before = parts[place - 1] if part.is_joined else None
        after = next((each for each in parts[place + 1 : place + 2] if each.is_joined), None)
        if any(each and each.is_capital and each.key not in _ORDINARY for each in (before, after)):
            return None  # a part of some other name
        verb = english.PLURAL_OF.get(after.key) if after else None
        acts = verb is not None and verb not in english.NOUNS_TOO  # not "Stone steps"
        opens = starts_sentence(text[: part.start])
        if opens and part.key in _ORDINARY and not acts:
            return None
        if name := self._spellings.nearest(part.key):
            return name
        is_doubtful = (opens and not acts) or (before and before.key in _NOT_BEFORE_A_SURNAME)
        if after and not acts and not _may_follow_a_name(after.key):
            earlier = {each.key for each in parts[max(place - 3, 0) : place]}
            is_doubtful = is_doubtful or not earlier.isdisjoint(english.DETERMINERS)
        return None if is_doubtful else self._surnames.get(part.key)


def _may_follow_a_name(word: str) -> bool:
    """Not as "man" does in "a young Black man"."""
    return word in _ORDINARY or word in english.PLURAL_OF or word.endswith(("ed", "ing", "ly"))


def _keys(name: str) -> list[str]:
    return [part.key for part in _parts(name)]


def _parts(text: str) -> list[_Part]:
    parts: list[_Part] = []
    for match in _PART.finditer(text):
        key, is_capital, is_joined = folded(match[0]), not match[0][0].islower(), False
        if parts:
            gap = text[parts[-1].end : match.start()]
            if len(parts[-1].key) == 1 or key in _GENERATIONS:
                gap = gap.lstrip(".,")
            is_joined = bool(_WITHIN_A_NAME.fullmatch(gap))
            is_capital |= gap == "-" and parts[-1].is_capital  # "Kang-ho"
        parts.append(_Part(*match.span(), key, is_capital, is_joined))
    return parts
