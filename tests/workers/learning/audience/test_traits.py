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


def test_no_band_is_small_and_thousands_are_read_as_such():
    ages = attribute(["17", *["18"] * 59, *map(str, np.arange(100) % 10 + 19)])
    assert np.bincount(Trait.fit(ages).groups(ages)).min() >= 20
    sums = attribute(["950", "45,000", "1,200,000"])
    assert Trait(edges=(1e3, 1e5)).groups(sums).tolist() == [0, 1, 2]
