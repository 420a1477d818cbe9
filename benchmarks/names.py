"""Finding names in generated captions.

    python -m benchmarks.names

A caption is right if exactly its listed people are found, each at exactly the right place.
"""

import random
import string
import time
import unicodedata
from collections import Counter
from collections.abc import Callable

from benchmarks import report
from workers.captions.names import Mention, Names

TARGET = 0.99
CAPTIONS, CROWD = 50_000, 10_000

# No rule was made or changed for these names and templates. Replace them if one ever is.
PEOPLE: dict[str, list[str]] = {
    "Timothée Chalamet": [],
    "Édgar Ramírez": [],
    "Daniel Brühl": [],
    "Léa Seydoux": [],
    "Ana de Armas": [],
    "Max von Sydow": [],
    "Anya Taylor-Joy": [],
    "Chris O'Dowd": [],
    "Richard E. Grant": [],
    "Christian Bale": [],
    "Nicolas Cage": [],
    "Elijah Wood": [],
    "Tom Cruise": [],
    "Tom Holland": [],
    "Sally Field": [],
    "Bong Joon-ho": [],
    "Saoirse Ronan": [],
    "Helena Bonham Carter": [],
    "Chiwetel Ejiofor": [],
    "Arnold Schwarzenegger": ["Arnie"],
    "Donald Glover": ["Childish Gambino"],
    "Amitabh Bachchan": ["Big B"],
    "Gordon Sumner": ["Sting"],
    "Beyoncé": ["Queen Bey"],
}
STRANGERS = [
    "Tom Hardy",
    "Hugh Grant",
    "Danny Glover",
    "Evan Rachel Wood",
    "Christian Slater",
    "Abhishek Bachchan",
    "Sara Ramírez",
    "Sally Hawkins",
    "Lynda Carter",
    "Elizabeth Taylor",
    "Terry Crews",
    "Agnieszka Holland",
]
TEMPLATES = [
    "{} films on location in Holland.",
    "{} and {} sit on a bale of hay in a field.",
    "{}, {} and {} board a cruise ship",
    "{}'s character locks {} in a cage.",
    "Rain soaks {}\u2019s coat (Photo: Reuters)",
    "Producer {} thanks {}, who won the grant.",
    "Wood smoke drifts past {} at dawn.",
    "Field trip: {} feels the sting as {} & {} leave!",
    "From left: {}; {}.",
]


def _slipped(name: str, chance: random.Random, slip: Callable[[str], str]) -> str:
    """`slip` rewrites two neighbouring small letters."""
    places = [
        at for at in range(len(name) - 1) if set(name[at : at + 2]) <= {*string.ascii_lowercase}
    ]
    at = chance.choice(places)
    return name[:at] + slip(name[at : at + 2]) + name[at + 2 :]


def spellings(name: str, chance: random.Random) -> dict[str, str]:
    decomposed, letter = unicodedata.normalize("NFD", name), chance.choice(string.ascii_lowercase)
    return {
        "as listed": name,
        "alias": chance.choice(PEOPLE[name] or [name]),
        "no accents": decomposed.encode("ascii", "ignore").decode(),
        "combining accents": decomposed,
        "capitals": name.upper(),
        "lower case": name.lower(),
        "wrong letter": _slipped(name, chance, lambda two: two[0] + letter),
        "added letter": _slipped(name, chance, lambda two: two + letter),
        "dropped letter": _slipped(name, chance, lambda two: two[0]),
        "swap": _slipped(name, chance, lambda two: two[::-1]),
    }


def caption(chance: random.Random) -> tuple[str, str, list[Mention]]:
    """How its names are spelt, its text, and who is in it. A third of the names are strangers'."""
    kind = chance.choice(list(spellings(next(iter(PEOPLE)), chance)))
    text, *rests = chance.choice(TEMPLATES).split("{}")
    mentions = []
    for name, rest in zip(chance.sample([*PEOPLE, *STRANGERS], len(rests)), rests, strict=True):
        spelt = spellings(name, chance)[kind] if name in PEOPLE else name
        if name in PEOPLE:
            mentions.append(Mention(len(text), len(text + spelt), name))
        text += spelt + rest
    return kind, text, mentions


def main() -> None:
    chance = random.Random(1)
    captions = [caption(chance) for _ in range(CAPTIONS)]
    letters = ("".join(chance.choices(string.ascii_lowercase, k=13)) for _ in range(CROWD))
    crowd = {f"{each[:6]} {each[6:]}".title(): list[str]() for each in letters}
    started = time.perf_counter()
    names = Names(PEOPLE | crowd)
    found = [names.find(text) for _, text, _ in captions]
    seconds = time.perf_counter() - started

    counts, right, false = Counter[str](), Counter[str](), Counter[str]()
    for (kind, _, truth), own in zip(captions, found, strict=True):
        for row in (kind, "all"):
            counts[row] += 1
            right[row] += own == truth
            false[row] += bool({each.name for each in own} - {each.name for each in truth})
    report.header("Spelling", "Captions", "Accuracy", "With a false find")
    for row in sorted(counts):
        report.row(row, counts[row], f"{right[row] / counts[row]:.4f}", false[row])
    print(f"\n{CAPTIONS} captions against {len(PEOPLE) + CROWD} people take {seconds:.1f} s.")
    report.conclude({f"accuracy of {TARGET}": right["all"] / counts["all"] >= TARGET})


if __name__ == "__main__":
    main()
