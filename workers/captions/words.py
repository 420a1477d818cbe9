"""Captions as the captioner reads and writes them: words that keep their case and spacing."""

import re

# Unicode reserves this noncharacter for programs' own use, so no text contains it.
SLOT = "\ufdd0"

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, read a character at a time
_MARKS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff"  # not in \w
LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+|[{_UNSPACED}]"
APOSTROPHES = "'\u2019"

_WORD = re.compile(
    rf" ?(?:[{APOSTROPHES}][sS]\b|(?:{LETTERS})(?:[-{APOSTROPHES}](?![sS]\b)\w+)*|\S)"
)


def split(text: str) -> list[str]:
    """Words and punctuation, each with the space before it, so that joining them undoes this."""
    return _WORD.findall(" " + " ".join(text.split()))


def bare(word: str) -> str:
    return word.strip().lower()


def is_possessive(word: str) -> bool:
    return word.lower().removesuffix("s") in tuple(APOSTROPHES)


def is_punctuation(word: str) -> bool:
    return SLOT not in word and not any(map(str.isalnum, word))


def starts_sentence(before: str) -> bool:
    return before.rstrip(" \"'([\u201c\u2018\u00ab\u00bf\u00a1")[-1:] in ("", ".", "!", "?")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return re.sub(r"\w", lambda first: first[0].upper(), text, count=1)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
