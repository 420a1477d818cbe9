import json

import pytest

from schemas.errors import BadInputError
from workers.ingest.captions import ShotPlace, read_file, read_folder


@pytest.fixture
def image(tmp_path):
    (file := tmp_path / "é 1.jpg").touch()
    return file


def test_rows_name_an_image_or_a_shot_and_a_bad_one_is_refused_by_its_number(image):
    table = (
        "Image;Trailer;Film id;Shot;Time;Caption\r\n"
        'é 1.jpg;;;;;"Two\r\nlines; one caption"\r\n'
        ";7;;2.0;;A\r\n"
        ";;heat;;1:02,5;B\r\n"
        "gone.jpg;;;;;C\r\n"
        ";7;;first;;D\r\n"
        ";7;;1;;\r\n"
    )
    *good, gone, wordy, empty = read_file(table.encode("cp1252"), "a.csv", image.parent)
    assert good == [
        (image, "Two lines; one caption"),
        (ShotPlace("7", 2), "A"),
        (ShotPlace("ext:heat", time=62.5), "B"),
    ]
    assert (gone.source, wordy.source) == ("a.csv, row 5", "a.csv, row 6")
    assert empty.reason == "The caption is empty."


def test_a_file_is_found_however_its_accents_are_written(image):
    table = "image,caption\ne\u0301 1.jpg,A"
    assert list(read_file(table.encode(), "a.csv", image.parent)) == [(image, "A")]


def test_without_a_folder_no_file_of_this_machine_is_read(image):
    [refusal] = read_file(f"image,caption\n{image},A".encode(), "a.csv", None)
    assert "not a web link" in refusal.reason


def test_cocos_json_and_text_files_beside_images_give_the_same(image):
    said = ["A café", "Another"]
    coco = {
        "images": [{"id": 3, "file_name": image.name}],
        "annotations": [{"image_id": 3, "caption": each} for each in said],
    }
    image.with_suffix(".txt").write_text("\r\n\r\n".join(said), "utf-16")
    expected = [(image, each) for each in said]
    assert list(read_file(json.dumps(coco).encode(), "a.json", image.parent)) == expected
    assert list(read_folder(image.parent)) == expected


def test_a_table_without_the_columns_says_which_it_needs():
    with pytest.raises(BadInputError, match="'caption' and 'image'"):
        list(read_file(b"url,title\na,b", "a.csv", None))
