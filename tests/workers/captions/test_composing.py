import pytest

from schemas.findings import Shot
from workers.captions.actions import doing
from workers.captions.composing import compose

SEEN = {"score": 0.9, "box": (0, 0, 1, 1), "time": 0}


def shot(people=(), objects=(), action=None, score=0.9, **more):
    return Shot(
        start=0,
        end=1,
        transition=None,
        keyframe="",
        people=[SEEN | {"name": name} for name in people],
        objects=[SEEN | {"label": label} for label in objects],
        actions=[{"label": action, "score": score}] if action else [],
        **more,
    )


@pytest.mark.parametrize(
    ("found", "sentence"),
    [
        (shot(mark="black"), None),
        (shot(mark="card", action="writing"), "A title card."),
        (shot(), "A scene."),
        (shot(action="archery", score=0.2), "A scene."),
        (shot(action="archery"), "Someone is doing archery."),
        (
            shot(objects=["umbrella", "bus", "bus", "skis"]),
            "Two buses, an umbrella and a pair of skis.",
        ),
        (shot(objects=["person"] * 9 + ["knife"] * 2), "Many people are seen with two knives."),
        (shot(faces=2), "Two people are seen."),
        (shot(["Cher"], ["person", "dog"], "petting cat"), "Cher is petting a cat, with a dog."),
        (shot(["Cher"], ["person", "horse"], "grooming horse"), "Cher is grooming a horse."),
        (shot(["Cher"], ["person"] * 2, "singing"), "Cher and another person are singing."),
        (shot(["k.d. lang", "Cher", "Cher"]), "k.d. lang and Cher are seen."),
    ],
)
def test_a_sentence_says_what_was_found(found, sentence):
    assert compose(found) == sentence


@pytest.mark.parametrize(
    ("label", "phrase"),
    [
        ("riding elephant", "riding an elephant"),
        ("riding a bike", "riding a bike"),
        ("riding or walking with horse", "riding or walking with a horse"),
        ("tying knot (not on a tie)", "tying a knot"),
        ("playing basketball", "playing basketball"),
        ("high kick", "doing a high kick"),
        ("pole vault", "pole vaulting"),
    ],
)
def test_labels_become_phrases(label, phrase):
    assert doing(label) == phrase
