import pytest

from workers.captions.names import Mention, Names
from workers.captions.words import SLOT

NAMES = Names(
    {
        "Will Smith": [],
        "Tom Hanks": [],
        "Chris Pratt": ["Chris"],
        "Penélope Cruz": [],
        "Samuel L. Jackson": [],
        "Lupita Nyong'o": [],
        "Dwayne Johnson": ["The Rock"],
        "Dakota Johnson": [],
        "Robert Downey": [],
        "Leonardo DiCaprio": [],
        "Zendaya": [],
        "Emma Stone": [],
        "Benicio del Toro": [],
        "Song Kang-ho": [],
        "Prince": [],
        "成龍": [],
    }
)


@pytest.mark.parametrize(
    ("spelt", "name"),
    [
        ("tom hanks", "Tom Hanks"),
        ("TOM HANKS", "Tom Hanks"),
        ("Tom Hnaks", "Tom Hanks"),
        ("Tom Haks", "Tom Hanks"),
        ("Tom Hanls", "Tom Hanks"),
        ("TomHanks", "Tom Hanks"),
        ("Hanks", "Tom Hanks"),
        ("Penelope Cruz", "Penélope Cruz"),
        ("Pene\u0301lope Crus", "Penélope Cruz"),
        ("Samuel L Jackson", "Samuel L. Jackson"),
        ("Lupita Nyong\u2019o", "Lupita Nyong'o"),
        ("Leonardo Di Caprio", "Leonardo DiCaprio"),
        ("the Rock", "Dwayne Johnson"),
        ("Chris Prat", "Chris Pratt"),
        ("Song Kamg-ho", "Song Kang-ho"),
        ("zendaya", "Zendaya"),
    ],
)
@pytest.mark.parametrize("rest", [" today", "'s hat", "\u2019s hat", "."])
def test_a_name_is_found_however_it_is_spelt(spelt, name, rest):
    assert NAMES.find(f"Fans meet {spelt}{rest}") == [Mention(10, 10 + len(spelt), name)]


@pytest.mark.parametrize(
    "text",
    [
        "Will the hero win? He will.",
        "Chris Pine waves.",
        "A grey old Stone wall.",
        "Maggie Smith waves.",
        "Colin Hanks waves.",
        "Johnson sings.",
        "Stone steps lead up.",
        "Guillermo del Toro waves.",
        "Robert Downey Jr. waves.",
        "Then Tom thanks the crew.",
        "A prince sits on the rock.",
        "A street in Jackson.",
        "They wave to Tom. Banks are shut.",
    ],
)
def test_other_people_and_plain_words_are_not_found(text):
    assert NAMES.find(text) == []


def test_a_slip_that_could_be_either_of_two_people_is_neither():
    names = Names({"Michael Jordan": [], "Michael B. Jordan": []})
    assert names.find("Michael BJordan") == []
    assert names.find("Michael Jordan") == [Mention(0, 14, "Michael Jordan")]


@pytest.mark.parametrize(
    ("text", "slotted"),
    [
        ("Tom Hanks and Zendaya pose.", "_ pose."),
        ("Tom Hanks, Prince, and Zendaya pose.", "_ pose."),
        ("Tom Hanks & Zendaya's film", "_'s film"),
        ("Tom Hanks' dog greets Zendaya, and barks", "_' dog greets _, and barks"),
        ("Tom Hanks y Zendaya posan", "_ posan"),
        ("图为成龍在北京", "图为_在北京"),
        ("<name> {name} [NAME]", "<name> {name} [NAME]"),
    ],
)
def test_each_run_of_names_is_one_slot(text, slotted):
    assert NAMES.slotted(text) == slotted.replace("_", SLOT)


def test_a_later_list_adds_to_the_slots():
    once = NAMES.slotted("Tom Hanks and Meg Ryan greet Rita Wilson.")
    assert Names({}).slotted(once) == once
    assert Names({"Meg Ryan": [], "Rita Wilson": []}).slotted(once) == f"{SLOT} greet {SLOT}."
