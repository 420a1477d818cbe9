"""From the captioner's words and the people who were recognised, to the caption that is shown."""

from collections.abc import Sequence

from workers.captions.agreement import agreeing
from workers.captions.languages import ENGLISH, language_of
from workers.captions.words import SLOT, capitalised, is_possessive, starts_sentence


def fill(words: Sequence[str], names: Sequence[str]) -> list[str]:
    """What to show for each of `words`, with the space before it. Joined, they are the caption."""
    shown, language = list(words), language_of(words)
    slots = [place for place, word in enumerate(words) if SLOT in word]
    for slot, share in zip(slots, _shares(names, len(slots)), strict=True):
        said = language.listed(share or [language.someone])
        if not share and starts_sentence("".join(words[:slot])):
            said = capitalised(said)
        shown[slot] = words[slot].replace(SLOT, said)
        if language is not ENGLISH:
            continue
        for place, verb in agreeing(words, slot, is_plural=len(share) > 1).items():
            shown[place] = verb
        if slot + 1 < len(words) and is_possessive(words[slot + 1]) and not said.endswith("s"):
            shown[slot + 1] = words[slot + 1][0] + "s"
    return [word if place else word.lstrip() for place, word in enumerate(shown)]


def _shares(names: Sequence[str], slots: int) -> list[list[str]]:
    """A name for each slot while they last. The first, most often the subject, takes any spare."""
    distinct = list(dict.fromkeys(names))
    first = max(len(distinct) - slots, 0) + 1
    later = (distinct[place : place + 1] for place in range(first, first + slots - 1))
    return [distinct[:first], *later][:slots]
