"""Keeping names that no list knows out of the captioner's vocabulary, so that it cannot say them.

Nothing tells a person's name from a place's for sure, so every proper name goes. A capital is
taken for a name unless something else explains it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from workers.captions import english
from workers.captions.english import DETERMINERS, PREPOSITIONS, is_verb
from workers.captions.languages import GERMAN, LANGUAGES, language_of
from workers.captions.words import SLOT, bare, is_punctuation, starts_sentence, word_set

HIDDEN = "\ufdd1"  # a noncharacter, like the slot

_SMALL = frozenset[str]().union(*(language.small_words for language in LANGUAGES))
_COMMON = _SMALL | english.OPENERS
_CREDITS = word_set("photo foto image picture still credit source courtesy bild copyright")
_ORGANISATIONS = word_set(
    "afp agency ap archive archives bbc entertainment epa films getty images media netflix news "
    "photo photos pictures press productions reuters shutterstock studio studios"
)
_LEAST_IN_LOWER_CASE = 0.2
_LABEL_SHARE = 0.2
_MOST_PARTS = 3  # of a name that has no capitals to mark it

Caption = Sequence[str]


def anonymous(captions: Sequence[Caption]) -> list[list[str]]:
    """The captions' words, with each proper name made a slot, left out or hidden."""
    in_lower_case, labels = _often_in_lower_case(captions), _labels(captions)
    suspects = [set(_suspects(caption, in_lower_case, labels)) for caption in captions]
    # "Rock" may open a sentence innocently, but not where "Chris Rock" is in another.
    named = {
        caption[place].strip()
        for caption, places in zip(captions, suspects, strict=True)
        for place in places
        if bare(caption[place]) not in _COMMON
    }
    named |= {word.lower() for word in named} - in_lower_case
    return [
        _without(caption, places | {at for at, word in enumerate(caption) if word.strip() in named})
        for caption, places in zip(captions, suspects, strict=True)
    ]


def _often_in_lower_case(captions: Sequence[Caption]) -> set[str]:
    """Often, since a name may be typed so now and then."""
    words = [word for caption in captions for word in caption]
    uses, small = Counter(map(bare, words)), Counter(bare(word) for word in words if word.islower())
    return {word for word in small if small[word] >= _LEAST_IN_LOWER_CASE * uses[word]}


def _labels(captions: Sequence[Caption]) -> set[str]:
    """Words such as "Pictured:" or "Portrait of" that open many of the house's captions."""
    seconds = ((bare(each[0]), bare(each[1])) for each in captions if len(each) > 1)
    openers = Counter(word for word, second in seconds if second in (":", "of"))
    return {word for word, count in openers.items() if count >= _LABEL_SHARE * len(captions) > 1}


def _suspects(caption: Caption, in_lower_case: set[str], labels: set[str]) -> Iterator[int]:
    said = [*map(bare, caption), ""]
    capitals = [word != word.lower() for word in caption] + [False]
    language = language_of(caption[1:])
    common = language.small_words | english.OPENERS
    for place, word in enumerate(said[:-1]):
        opens = starts_sentence("".join(caption[:place]))
        if opens and not capitals[place]:
            yield from _lower_case_subject(said, place)
        if not capitals[place] or _is_of_a_credit(said, place):
            continue
        stands_alone = not capitals[place + 1]
        is_ordinary_opener = word in (_COMMON if stands_alone else common) or (
            stands_alone and word in in_lower_case and said[place + 1] not in english.PLURAL_OF
        )
        is_ordinary_opener |= stands_alone and word in labels
        is_german_noun = (
            language is GERMAN
            and stands_alone
            and not (capitals[place - 1] and said[place - 1] not in _SMALL)
            and any(
                each.startswith(("de", "die", "das", "ein")) for each in _small_before(said, place)
            )
        )
        if not (opens and is_ordinary_opener) and not is_german_noun:
            yield place


def _small_before(said: Sequence[str], place: int) -> frozenset[str]:
    return _SMALL.intersection(said[max(place - 2, 0) : place])


def _lower_case_subject(said: Sequence[str], start: int) -> range:
    """In English, only a name does something without an article: "tom hanks waves"."""
    for place, word in enumerate(said[start : start + _MOST_PARTS + 1], start):
        if word in english.PLURAL_OF:
            return range(start, place)
        if word in _COMMON or not word.isalpha():
            break
    return range(0)


def _is_of_a_credit(said: Sequence[str], place: int) -> bool:
    """Its label, or a word for an organisation. A photographer's name is a name like any other."""
    if said[place] in _CREDITS and said[place + 1] == ":":
        return True
    return said[place] in _ORGANISATIONS and not {":", "("}.isdisjoint(said[:place])


def _without(caption: Caption, names: set[int]) -> list[str]:
    kept: list[str] = []
    for is_name, run in groupby(range(len(caption)), names.__contains__):
        places = list(run)
        if not is_name:
            kept += (caption[place] for place in places)
            continue
        before = bare(kept[-1]) if kept else ""
        after = "".join(map(bare, caption[places[-1] + 1 :][:1]))
        space = " " * caption[places[0]].startswith(" ")
        ends_phrase = is_punctuation(after) or after in PREPOSITIONS
        if before in PREPOSITIONS and ends_phrase:
            kept.pop()  # "poses in Cannes."
        elif before in DETERMINERS and not ends_phrase and not is_verb(after):
            continue  # "at the Cannes premiere"
        elif len(places) > 1 and is_verb(after) and before not in DETERMINERS | PREPOSITIONS:
            kept.append(space + SLOT)  # whoever does something is most likely in the picture
        else:
            kept.append(HIDDEN)
    return _without_spoilt_asides(kept)


def _without_spoilt_asides(words: list[str]) -> list[str]:
    """A credit is better left out than left half said."""
    said = [*map(bare, words)]
    if "(" in said and ")" in said[(start := said.index("(")) :]:
        end = said.index(")", start) + 1
        aside = [] if HIDDEN in said[start:end] else words[start:end]
        return words[:start] + aside + _without_spoilt_asides(words[end:])
    return words
