import pytest

from schemas.errors import BadInputError
from tests.tables import SAVERS, as_xlsx
from workers.ingest.attributes import read_attributes


def read(text):
    return read_attributes(text.encode(), "viewers.csv")


@pytest.mark.parametrize("saver", SAVERS)
def test_every_kind_of_file_gives_the_same_attributes(saver):
    rows = [["User ID", "Age group", "children"], ["Zoë", "25-34", 2.0], [17.0, "", 0]]
    assert read_attributes(SAVERS[saver](rows), "viewers").viewers == {
        "Zoë": {"agegroup": "25-34", "children": "2"},
        "17": {"children": "0"},
    }


def test_a_later_cell_counts_unless_it_is_empty_and_bad_rows_are_refused():
    file = read(",id,role,land\n0,a,user,DE\n1,a,admin,n/a\n2,,user,FR\n3,b,#REF!,FR\n")
    assert file.viewers == {"a": {"role": "admin", "land": "DE"}}
    assert [each.source for each in file.refusals] == ["viewers.csv, row 4", "viewers.csv, row 5"]


def test_sheets_add_to_each_other():
    book = as_xlsx([["viewer", "land"], ["a", "DE"]], [["Plan", "user"], ["free", "a"]])
    assert read_attributes(book, "book").viewers == {"a": {"land": "DE", "plan": "free"}}


def test_columns_that_identify_a_person_are_left_out():
    personal = ["Name", "last_name", "E-mail address", "Phone (home)", "Address 2", "user", "login"]
    harmless = ["plan name", "email opt-in", "city"]
    row = ["a", *["x"] * 6, "zoe@example.com", *["y"] * 3]
    file = read("\n".join(map(",".join, [["user id", *personal, *harmless], row])))
    assert file.identifying == personal
    assert file.viewers == {"a": {"planname": "y", "emailoptin": "y", "city": "y"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "header"),
        ("17,user\n18,admin", "header"),
        ("viewer,Age group,age_group", "'Age group' and 'age_group'"),
        (",".join(["viewer", *(f"a{number}" for number in range(51))]), "51 attributes"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_whole(text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(text)
