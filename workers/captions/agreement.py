"""Making English verbs agree with the names that fill a slot."""

from collections.abc import Iterator, Sequence

from workers.captions import english
from workers.captions.english import ADVERBS, DETERMINERS, LINKS, PREPOSITIONS, is_verb
from workers.captions.words import SLOT, bare, is_punctuation

_ASIDES = {"(": ")", ",": ","}
_JOINS = ("and", "but", "or", "then", ",")
_CLAUSE_ENDS = (LINKS - set(_JOINS)) | {SLOT, "that", "to", ".", "!", "?", ";", ":"}


def agreeing(words: Sequence[str], slot: int, *, is_plural: bool) -> dict[int, str]:
    """The verbs whose subject is this slot, by their place, as they should now read."""
    form_of = english.plural_of if is_plural else english.SINGULAR_OF.get
    said = [bare(word) for word in words]
    if slot == 2 and said[0] in ("here", "pictured") and is_verb(said[1]):  # "Here is A"
        verbs = iter([slot - 1])
    elif _is_subject(said[:slot]):
        verbs = _verbs([*said, "."], slot)
    else:
        return {}
    return {
        place: words[place].replace(said[place], form)
        for place in verbs
        if (form := form_of(said[place]))
    }


def _is_subject(before: Sequence[str]) -> bool:
    """Not in "fans of A wait", nor in "a dog and A run"."""
    if not before:
        return True
    if before[-1] == "and":
        return any(map(_may_be_verb, before[1:]))
    return before[-1] not in PREPOSITIONS and before[-1] not in english.PLURAL_OF


def _verbs(said: Sequence[str], slot: int) -> Iterator[int]:
    first = slot + 1
    if said[first : first + 2] == [",", "who"] and is_verb(said[first + 2]):
        yield first + 2
    if (closing := _ASIDES.get(said[first])) and closing in said[first + 1 :]:
        first = said.index(closing, first + 1) + 1
    while _is_adverb(said[first]):
        first += 1
    if not _may_be_verb(said[first]):
        return
    yield first
    latest = first
    for place in range(first + 1, len(said)):
        if said[place] in _CLAUSE_ENDS and (said[place] != "to" or is_verb(said[place + 1])):
            return
        if _continues(said, latest, place):
            yield (latest := place)


def _continues(said: Sequence[str], verb: int, place: int) -> bool:
    """Whether the word at `place` is a further verb of the same subject."""
    word = said[place]
    between = [each for each in said[verb + 1 : place] if not _is_adverb(each)]
    if not is_verb(word) or not between or between[-1] not in _JOINS:
        return False
    if (word in english.PLURAL_OF) != bool(english.plural_of(said[verb])):
        return False
    return (
        english.PLURAL_OF.get(word, word) not in english.NOUNS_TOO
        or all(each in _JOINS or is_punctuation(each) for each in between)
        or said[place + 1] in DETERMINERS | {"to", "at"}
    )


def _may_be_verb(word: str) -> bool:
    return is_verb(word) or bool(english.plural_of(word))


def _is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and not is_verb(word))
