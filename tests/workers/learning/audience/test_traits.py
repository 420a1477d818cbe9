import numpy as np

from schemas.viewings import Attribute
from workers.learning.audience.traits import Trait


def attribute(cells):
    values, codes = np.unique(cells, return_inverse=True)
    return Attribute(values.tolist(), codes)


def test_a_value_that_few_viewers_share_is_not_kept():
    trait = Trait.fit(attribute(["Lisbon"] * 15 + ["LISBON"] * 15 + ["Evora"] * 19))
    assert trait.values == ("lisbon",)
    assert trait.groups(attribute(["Evora", "lisBon"])).tolist() == [-1, 0]


def test_numbers_fall_into_bands():
    trait = Trait.fit(attribute([*map(str, np.arange(400) % 60 + 1950), "unknown"]))
    old, young, unknown = trait.groups(attribute(["1900", "2020,5", "unknown"]))
    assert (old, young, unknown, trait.size) == (0, 7, -1, 8)
