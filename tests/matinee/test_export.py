import csv
import json

from tests.media import scene, write_still

TITLE = '=HYPERLINK("x") [bold]é[/bold] \x1b[31m'


def test_a_title_stays_text_everywhere(matinee, tmp_path):
    write_still(tmp_path / "a.png", scene(77))
    with (tmp_path / "list.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([["file", "title"], ["a.png", TITLE]])
    [added] = matinee.json("add", tmp_path / "list.csv", "--wait")
    shown = matinee.json("show", added["id"])

    assert shown["title"] == TITLE
    assert matinee.json("export") == [shown]
    assert [json.loads(line) for line in matinee.run("export").stdout.splitlines()] == [shown]
    table = matinee.run("list").stdout
    assert "[bold]é[/bold]" in table
    assert "\x1b" not in table

    (tmp_path / "link.csv").symlink_to("out.csv")
    matinee.run("export", "-o", tmp_path / "link.csv")
    matinee.run("export", "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [shown]
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["title"], row["shots"]) == (str(added["id"]), f"'{TITLE}", "1")
