import subprocess
import sys

import pytest

from schemas.records import Entry
from tests.tables import SAVERS
from workers.ingest.inputs import expand

LINK = "https://films.example/a.mp4"
ROWS = [["url"], [LINK]]


def test_a_folder_gives_its_videos_and_images_in_order(tmp_path):
    for name in ["b.MP4", "a/c.jpg", "notes.txt", "._b.mp4", ".trash/d.mp4", "e.mov/f.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = [tmp_path / "a" / "c.jpg", tmp_path / "b.MP4"]
    assert list(expand([str(tmp_path)])) == [Entry(location=file) for file in files]


@pytest.mark.parametrize(
    ("name", "saver"),
    [("a.TSV", "tabs"), ("a.xlsx", "xlsx"), ("a.json", "json"), ("a.jsonl", "json lines")],
)
def test_a_list_is_opened_and_not_taken_for_a_video(name, saver, tmp_path):
    (tmp_path / name).write_bytes(SAVERS[saver](ROWS))
    assert list(expand([str(tmp_path / name)])) == [Entry(location=LINK)]


@pytest.mark.parametrize("content", ["", "url,title\n"])
def test_an_empty_list_is_refused(content, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    [refusal] = expand([str(tmp_path / "a.csv")])
    assert "no links" in refusal.reason


@pytest.mark.parametrize("saver", ["csv", "xlsx"])
def test_lists_come_through_a_pipe_and_only_a_workbook_loads_its_libraries(saver):
    script = (
        "import sys; from workers.ingest.inputs import expand; [entry] = expand('-'); "
        "print(entry.location, not {'openpyxl', 'numpy'}.isdisjoint(sys.modules))"
    )
    said = subprocess.check_output([sys.executable, "-c", script], input=SAVERS[saver](ROWS))
    assert said.decode().split() == [LINK, str(saver == "xlsx")]
