"""The little that slots need of a language: how to tell it, list names and name nobody."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workers.captions.english import DETERMINERS, LINKS, PREPOSITIONS
from workers.captions.words import bare, word_set


@dataclass(frozen=True)
class Language:
    conjunction: str
    someone: str
    small_words: frozenset[str]

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        return f"{', '.join(others)} {self.conjunction} {last}" if others else last


ENGLISH = Language("and", "someone", DETERMINERS | PREPOSITIONS | LINKS)
GERMAN = Language(
    "und",
    "jemand",
    word_set("der die das dem den des ein eine einem einen einer und in im am an auf bei mit von"),
)
LANGUAGES = (
    ENGLISH,
    GERMAN,
    Language(
        "et",
        "quelqu'un",
        word_set("le la les un une des du de et à au aux en dans sur pour avec devant lors son"),
    ),
    Language(
        "y", "alguien", word_set("el la los las un una del de y a al en con por para durante su")
    ),
    Language(
        "e",
        "qualcuno",
        word_set("il lo la gli le un una di del della e a al alla in nel nella sul con per"),
    ),
    Language("e", "alguém", word_set("o a os as um uma de do da e em no na ao com para durante")),
    Language("en", "iemand", word_set("de het een van en in op met bij voor naar tijdens aan")),
)


def language_of(words: Iterable[str]) -> Language:
    """The one with the most of its small words here, and English on a tie."""
    # Capitals are left out, since "Los Angeles" and "La La Land" say nothing of the language.
    said = [bare(word) for place, word in enumerate(words) if word.islower() or not place]
    return max(LANGUAGES, key=lambda language: sum(word in language.small_words for word in said))
