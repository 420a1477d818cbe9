"""Kinetics-400 labels are terse, as in "riding camel" and "yoga". These make phrases of them."""

import re

from workers.captions.english import indefinite
from workers.captions.words import word_set

_PHRASES = {
    "baby waking up": "waking up",
    "crawling baby": "crawling",
    "balloon blowing": "blowing up a balloon",
    "clean and jerk": "lifting weights",
    "snatch weight lifting": "lifting weights",
    "diving cliff": "diving from a cliff",
    "dying hair": "dyeing hair",
    "hammer throw": "throwing the hammer",
    "javelin throw": "throwing the javelin",
    "playing controller": "playing a video game",
    "pole vault": "pole vaulting",
    "shot put": "putting the shot",
    "surfing crowd": "crowd surfing",
    "surfing water": "surfing",
} | {game: f"playing {game}" for game in ("dodgeball", "hopscotch", "rock scissors paper")}
_MOVES = word_set("jump kick lunge situp squat stop up vault")
_COUNTED = word_set(
    "animal arm award axe baby back bag ball baseball basket basketball beard bed bike book bottle "
    "bull burger cabinet camel campfire car cart cat chest coin computer controller cow discus dog "
    "egg elephant fire fist floor forecast frisbee goal guitar head hookah horse hotdog kite knot "
    "ladder lawn leg mule neck newspaper nose pancake pen pencil person pineapple pool present "
    "pumpkin river scooter segway shed snake snowman softball table tie toilet tongue tractor "
    "trampoline treadmill tree truck unicycle wheel wheelchair"
)
# The verb with its prepositions, and then what it is done to.
_PARTS = re.compile(r"(\w+ing(?: or \w+ing)?(?: (?:on|into|with))?) (?!an? |the )(.+)")


def doing(label: str) -> str:
    """What follows "is" or "are"."""
    label = re.sub(r" \(.*\)", "", label)
    if label in _PHRASES:
        return _PHRASES[label]
    if not re.search(r"ing\b", label):
        return f"doing {indefinite(label) if label.split()[-1] in _MOVES else label}"
    if (parts := _PARTS.fullmatch(label)) and parts[1] not in ("playing", "bending"):
        verb, thing = parts.groups()
        if thing.removesuffix(" out").split()[-1] in _COUNTED:
            return f"{verb} {indefinite(thing)}"
    return label
