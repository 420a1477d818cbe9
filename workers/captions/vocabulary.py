"""The words that a captioner may say, and captions as their numbers."""

from collections import Counter
from collections.abc import Sequence

from workers.captions.anonymity import HIDDEN
from workers.captions.model import EDGE, MOST_WORDS, UNKNOWN

_LARGEST = 4000
_LEAST_USES = 2


class Vocabulary:
    def __init__(self, captions: Sequence[Sequence[str]]) -> None:
        counts = Counter(word for caption in captions for word in caption if word != HIDDEN)
        common = (word for word, uses in counts.most_common(_LARGEST) if uses >= _LEAST_USES)
        self.words = ("", HIDDEN, *common)
        self._numbers = {word: number for number, word in enumerate(self.words)}

    @property
    def is_empty(self) -> bool:
        return self.words[-1] == HIDDEN

    def numbered(self, caption: Sequence[str]) -> list[int]:
        numbers = (self._numbers.get(word, UNKNOWN) for word in caption[: MOST_WORDS - 1])
        return [EDGE, *numbers, EDGE]
