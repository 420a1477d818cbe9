import pytest

from workers.search.names import named_in

PEOPLE = {"Penélope Cruz": [], "Dwayne Johnson": ["The Rock"], "Prince": []}


@pytest.mark.parametrize(
    ("text", "names", "rest"),
    [
        ("penelope cruz", {"Penélope Cruz"}, ""),
        ("the rock", {"Dwayne Johnson"}, ""),
        ("Penélope Cruz and Dwayne Johnson", {"Penélope Cruz", "Dwayne Johnson"}, ""),
        ("dwayne johnson driving a car", {"Dwayne Johnson"}, "driving a car"),
        ("a prince on the rock", set(), "a prince on the rock"),
        ("", set(), ""),
    ],
)
def test_names_are_told_from_the_rest_of_a_search(text, names, rest):
    assert named_in(text, PEOPLE) == (names, rest)


def test_a_new_alias_counts_at_once():
    assert named_in("pe", PEOPLE) == (set(), "pe")
    assert named_in("pe", PEOPLE | {"Penélope Cruz": ["Pe"]}) == ({"Penélope Cruz"}, "")
