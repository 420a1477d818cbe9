import pytest

from schemas.errors import BadInputError
from workers.ingest.headshots import expand


def test_a_folder_gives_a_person_for_each_subfolder(tmp_path):
    for name in ("Person 1/a.jpg", "Person 1/notes.txt", "Person 2/b.pgm", ".hidden/c.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = expand(str(tmp_path), [], None, None)
    assert [(who.name, [each.name for each in files]) for who, files in found] == [
        ("Person 1", ["a.jpg"]),
        ("Person 2", ["b.pgm"]),
    ]
    with pytest.raises(BadInputError, match="no subfolders"):
        expand(str(tmp_path / "Person 1"), [], None, None)


@pytest.mark.parametrize("name", ["headshot.jpg", "mistyped/folder"])
def test_a_path_is_not_taken_for_a_name(name):
    with pytest.raises(BadInputError, match="not a person's name"):
        expand(name, [], None, None)
