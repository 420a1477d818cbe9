"""A plain sentence from what was found in a shot, for teams that have trained no captioner."""

from collections import Counter

from schemas.findings import Mark, Shot
from workers.captions.actions import doing
from workers.captions.english import indefinite, with_s
from workers.captions.languages import ENGLISH
from workers.captions.words import capitalised, word_set

_PERSON = "person"
_LEAST_ACTION_SCORE = 0.5
_MOST_KINDS = 3
_NUMBERS = dict(enumerate(["two", "three", "four", "five", "six"], 2))
_IN_PAIRS = word_set("skis scissors glasses sunglasses goggles binoculars jeans shorts trousers")
_UNCOUNTED = word_set("broccoli bread food fruit furniture clothing luggage grass water fire smoke")
_SPELLINGS = {"tv": "TV", "remote": "remote control", "hair drier": "hair dryer"}
_PLURALS = {
    "person": "people",
    "man": "men",
    "woman": "women",
    "child": "children",
    "mouse": "mice",
    "goose": "geese",
    "foot": "feet",
    "tooth": "teeth",
    "knife": "knives",
    "leaf": "leaves",
    "shelf": "shelves",
    "wolf": "wolves",
    "potato": "potatoes",
    "tomato": "tomatoes",
} | {same: same for same in ("sheep", "fish", "deer", "aircraft")}


def compose(shot: Shot) -> str | None:
    if shot.mark is Mark.BLACK:
        return None
    if shot.mark is Mark.CARD:
        return "A title card."
    names = shot.names
    counts = Counter(_noun(each.label) for each in shot.objects if each.label != "N/A")
    others = max(counts.pop(_PERSON, 0), shot.faces, len(names)) - len(names)
    things = [_counted(*each) for each in counts.most_common(_MOST_KINDS)]
    best = max(shot.actions, key=lambda action: action.score, default=None)
    action = doing(best.label) if best and best.score >= _LEAST_ACTION_SCORE else None

    unnamed = f"other {_PERSON}" if names else _PERSON
    people = [*names, _counted(unnamed, others)] if others else names
    if not people and not action:
        return capitalised(f"{ENGLISH.listed(things)}.") if things else "A scene."
    subject = ENGLISH.listed(people or [ENGLISH.someone])
    verb = "are" if len(names) + others > 1 else "is"
    sentence = f"{subject if names else capitalised(subject)} {verb} {action or 'seen'}"
    # "Riding a horse, with a horse" would say it twice.
    things = [each for each in things if not action or each.split()[-1] not in action.split()]
    if things:
        sentence += f"{',' if action else ''} with {ENGLISH.listed(things)}"
    return f"{sentence}."


def _noun(label: str) -> str:
    plain = label.replace("_", " ").strip().lower()
    return _SPELLINGS.get(plain, plain)


def _counted(noun: str, count: int) -> str:
    if noun in _UNCOUNTED:
        return noun
    if noun in _IN_PAIRS:
        return f"{_counted('pair', count)} of {noun}"
    if count == 1:
        return indefinite(noun).replace("an other ", "another ")
    *modifiers, head = noun.split(" ")
    return " ".join([_NUMBERS.get(count, "many"), *modifiers, _PLURALS.get(head) or with_s(head)])
