import pytest

from workers.captions.filling import fill
from workers.captions.words import SLOT, split

CAST = ["Zendaya", "Cher", "Björk"]


def filled(text, people):
    return "".join(fill(split(text.replace("_", SLOT)), CAST[:people]))


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("_ poses.", "_ pose."),
        ("_ is here and has a dog", "_ are here and have a dog"),
        ("_ was late", "_ were late"),
        ("_ doesn't wait", "_ don't wait"),
        ("_ posed and waved.", "_ posed and waved."),
        ("_ smiles, waves and then carries a bag", "_ smile, wave and then carry a bag"),
        ("_ (left) quietly watches as a dog runs", "_ (left) quietly watch as a dog runs"),
        ("_ wears a hat and dress.", "_ wear a hat and dress."),
        ("_ serves food and drinks.", "_ serve food and drinks."),
        ("_ tries to run and hide.", "_ try to run and hide."),
        ("A dog barks and _ laughs.", "A dog barks and _ laugh."),
        ("Here is _.", "Here are _."),
        ("_, who is late, smiles.", "_, who are late, smile."),
        ("Fans of _ wait.", "Fans of _ wait."),
        ("A dog and _ run.", "A dog and _ run."),
        ("_'s dog runs.", "_'s dog runs."),
        ("_ waves—“hi!”  (Photo: AP/Reuters)", "_ wave—“hi!”  (Photo: AP/Reuters)"),
    ],
)
def test_verbs_agree_whichever_number_was_learnt(one, several):
    for learnt in (one, several):
        assert filled(learnt, 1) == " ".join(one.split()).replace("_", "Zendaya")
        assert filled(learnt, 3) == " ".join(several.split()).replace(
            "_", "Zendaya, Cher and Björk"
        )


@pytest.mark.parametrize(
    ("text", "people", "shown"),
    [
        ("_ hug _.", 0, "Someone hugs someone."),
        ("_ hug _.", 1, "Zendaya hugs someone."),
        ("_ hug _.", 2, "Zendaya hugs Cher."),
        ("_ hugs _.", 3, "Zendaya and Cher hug Björk."),
        ("A dog runs.", 2, "A dog runs."),
        ("_ mingles and smiles", 2, "Zendaya and Cher mingle and smile"),
        ("_ marries", 2, "Zendaya and Cher marry"),
        ("_ outdoors", 2, "Zendaya and Cher outdoors"),
        ("_' dog", 1, "Zendaya's dog"),
        ("_ pose pour les photographes.", 1, "Zendaya pose pour les photographes."),
        ("_ sur la plage", 2, "Zendaya et Cher sur la plage"),
        ("_ arrive in Los Angeles", 1, "Zendaya arrives in Los Angeles"),
    ],
)
def test_names_are_shared_out_in_the_captions_language(text, people, shown):
    assert filled(text, people) == shown


def test_each_word_stays_in_its_place_and_no_name_is_repeated():
    shown = fill(split(f"{SLOT} poses."), ["Cher", "Björk", "Cher"])
    assert shown == ["Cher and Björk", " pose", "."]
