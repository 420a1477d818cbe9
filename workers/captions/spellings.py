"""Looking a name up, whatever its case and accents, and despite one slip."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import OSA

_SHORTEST_WITH_A_SLIP = 7  # one letter from a shorter name, there is usually a word
# Unicode does not count these as letters with accents, but typists do.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


@lru_cache(maxsize=2**16)
def folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold()).translate(_PLAIN)
    return "".join(each for each in letters if not unicodedata.combining(each))


class Spellings:
    """A spelling that could be two people's is nobody's."""

    def __init__(self, spelt: Iterable[tuple[str, str]]) -> None:
        """`spelt` are folded spellings, each with whose it is."""
        self._owners: dict[str, set[str]] = defaultdict(set)
        self._by_remnant: dict[str, list[str]] = defaultdict(list)
        for key, name in spelt:
            self._owners[key].add(name)
        for key in self._owners:
            if len(key) >= _SHORTEST_WITH_A_SLIP:
                for remnant in _remnants(key):
                    self._by_remnant[remnant].append(key)

    def exact(self, key: str) -> str | None:
        return _sole(self._owners.get(key, set()))

    def nearest(self, key: str) -> str | None:
        """Allows one letter to be wrong, added, dropped or swapped with the next."""
        if key in self._owners:
            return self.exact(key)
        near = (each for remnant in _remnants(key) for each in self._by_remnant.get(remnant, ()))
        return _sole(
            {name for each in near if OSA.distance(key, each) == 1 for name in self._owners[each]}
        )


def _remnants(key: str) -> set[str]:
    """Spellings that are one slip apart share one of these, so no list has to be searched."""
    return {key[:place] + key[place + 1 :] for place in range(len(key) + 1)}


def _sole(names: set[str]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
