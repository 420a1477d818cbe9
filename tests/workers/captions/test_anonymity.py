import pytest

from workers.captions.anonymity import HIDDEN, anonymous
from workers.captions.words import SLOT, split


def cleaned(*captions):
    words = anonymous([split(each.replace("_", SLOT)) for each in captions])
    return ["".join(each).strip().replace(SLOT, "_").replace(HIDDEN, "#") for each in words]


@pytest.mark.parametrize(
    ("caption", "kept"),
    [
        ("Meg Ryan waves.", "_ waves."),
        ("Actor Meg Ryan waves.", "Actor _ waves."),
        ("Zendaya waved.", "# waved."),
        ("_ hugs Zendaya.", "_ hugs#."),
        ("_ poses with Meg Ryan at the Cannes premiere.", "_ poses at the premiere."),
        ("Al Pacino waves.", "_ waves."),
        ("meg ryan waves", "_ waves"),
        ("MEG RYAN WAVES", "#"),
        ("Two dogs run. (Photo: Getty Images)", "Two dogs run. (Photo: Getty Images)"),
        ("Two dogs run. (Photo: Annie Leibovitz)", "Two dogs run."),
        ("Ein Hund läuft mit der alten Meg Ryan", "Ein Hund läuft mit der alten#"),
    ],
)
def test_names_go_and_the_style_stays(caption, kept):
    assert cleaned(caption) == [kept]


def test_a_capital_is_innocent_only_if_the_word_is_known_and_never_a_name():
    assert cleaned("Rock on a beach", "A big rock")[0] == "Rock on a beach"
    assert cleaned("Rock on a beach", "A big rock", "Fans of Chris Rock")[0] == "# on a beach"
    assert cleaned("Prince sings", "A prince")[0] == "# sings"


def test_a_name_that_is_now_and_then_typed_in_lower_case_is_still_a_name():
    assert set(cleaned(*["Zendaya waved"] * 9, "A fan hugs zendaya")) == {"# waved", "A fan hugs#"}


def test_the_label_that_opens_the_houses_captions_stays_but_a_speakers_name_goes():
    captions = [*["Pictured: _ waves."] * 20, "Zendaya: a life"]
    assert cleaned(*captions)[-2:] == ["Pictured: _ waves.", "#: a life"]
