import pytest

from schemas.findings import Analysis, Colour, Histogram, Label, Pacing, ScreenTime, Swatch
from schemas.moments import Reasons
from workers.search.likeness import shared


def coloured(brightness=0.4, saturation=0.4, **palette):
    colour = Colour(
        histogram=Histogram(red=[], green=[], blue=[]),
        palette=[Swatch(hex=f"#{name}", share=share) for name, share in palette.items()],
        brightness=brightness,
        contrast=0.3,
        saturation=saturation,
    )
    return Analysis(colour=colour)


def paced(seconds):
    return Analysis(pacing=Pacing(shots_per_minute=1, median_shot_length=seconds, curve=[]))


def test_only_main_colours_of_both_are_shared():
    own = coloured(aa0000=0.5, a0a0a0=0.3, ffff00=0.2)
    assert shared(own, coloured(b00505=0.5, a0a0ff=0.49, ffff00=0.01)).colours == ["#aa0000"]


@pytest.mark.parametrize(
    ("own", "other", "look"),
    [
        ((0.1, 0.1), (0.2, 0.2), "Both dark and muted"),
        ((0.6, 0.1), (0.7, 0.7), "Both bright"),
        ((0.1, 0.4), (0.7, 0.4), None),
    ],
)
def test_a_look_is_named_only_if_both_have_it(own, other, look):
    assert shared(coloured(*own), coloured(*other)).look == look


@pytest.mark.parametrize(
    ("own", "other", "pace"),
    [
        (1.2, 1.4, "Both cut fast: 1.2 s and 1.4 s a shot"),
        (3.5, 3, "Both cut at a like pace: 3.5 s and 3.0 s a shot"),
        (6, 9, "Both hold their shots: 6.0 s and 9.0 s a shot"),
        (1.2, 4, None),
    ],
)
def test_a_pace_is_named_only_if_both_have_it(own, other, pace):
    assert shared(paced(own), paced(other)).pace == pace


def test_glimpses_guesses_and_people_are_no_reason():
    def showing(actions, **objects):
        return Analysis(
            objects=[
                ScreenTime(label=k, score=0.9, seconds=1, share=v) for k, v in objects.items()
            ],
            actions=[Label(label=label, score=score) for label, score in actions.items()],
        )

    own = showing({"skiing": 0.4, "yoga": 0.3}, person=1, dog=0.5, car=0.3, cup=0.4, tie=0.2)
    other = showing({"skiing": 0.2, "yoga": 0.01}, person=1, dog=0.1, car=0.6, cup=0.01)
    assert shared(own, other) == Reasons(objects=["car", "dog"], actions=["skiing"])


def test_a_still_shares_no_pace_with_a_video():
    assert shared(coloured(), paced(1)) == Reasons()
