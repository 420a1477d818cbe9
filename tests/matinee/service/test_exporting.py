import csv
import io
import json
from datetime import UTC, date, datetime, timedelta

import numpy as np
import opentimelineio as otio
import pyarrow.parquet as pq
import pytest
from sqlalchemy import text, update
from typer.testing import CliRunner

from matinee.cli.exporting import app
from matinee.service import browsing, editing, exporting
from schemas.errors import BadInputError, MatineeError, NotFoundError
from schemas.findings import Kind
from schemas.records import Correction, Entry, Film
from storage import films, models, pointer, tables, trailers, vectors
from storage.trailers import Terms
from tasks.intake import enter_links
from tests.matinee.service.shelf import stocked
from tests.storage.driving import do
from workers.exports import top_lists, writers

TITLE = '=HYPERLINK("x"), é'
TODAY, DAY = datetime.now(UTC).date(), timedelta(days=1)
SHOTS = [
    {"start": 0, "end": 1.0427, "transition": None, "keyframe": "a", "mark": "card"},
    {"start": 1.0427, "end": 4.5, "transition": "fade", "keyframe": "b"}
    | {"actions": [{"label": "driving car", "score": 0.5}]},
]


def correct(trailer_id, **fields):
    editing.correct(str(trailer_id), Correction(**fields))


def whole(pieces):
    return b"".join(pieces)


def rows(pieces):
    return list(csv.DictReader(io.StringIO(whole(pieces).decode("utf-8-sig"))))


def trained(ids):
    """A version whose queries differ from its items, in numbers that add up without rounding."""
    model = do(models.create, do(pointer.read).served.edition_id, "folder/", (0.5, -0.25))
    numbers = np.random.default_rng(0).integers(-2, 3, (len(ids), 2, 4)).tolist()
    made = [
        {"trailer_id": each, "stamp": 0, "query": query, "item": item, "genre_scores": None}
        for each, (query, item) in zip(ids, numbers, strict=True)
    ]
    do(vectors.save, model.version, made)
    return model


@pytest.fixture
def mixed(empty_servers):
    """Films with several trailers, stills, tags, and some that are unavailable."""
    ids = stocked(24)
    for trailer_id in ids[1:6]:
        film_id, _ = do(films.of_trailer, ids[0])
        moved = update(tables.trailers).filter_by(id=trailer_id).values(film_id=film_id)
        do(lambda db, moved=moved: db.execute(moved))
    for trailer_id in ids[5:9]:
        do(trailers.set_kind, trailer_id, Kind.STILL)
    for trailer_id in ids[::2]:
        correct(trailer_id, tags=["Kids"], available_until=None if trailer_id % 3 else "2001-01-01")
    correct(ids[0], available_until=None)
    return ids


def test_similar_fills_its_list_from_available_films_with_all_the_tags(empty_servers):
    asked, *_ = stocked(9)
    ranked = [each.id for each in browsing.similar(str(asked), 8)]
    both = ["Niños", "4K"]
    correct(asked, available_until=TODAY - 2 * DAY)  # which does not keep it from asking
    correct(ranked[0], tags=both, available_until=TODAY - DAY)
    correct(ranked[1], tags=both, available_from=TODAY + 2 * DAY)
    correct(ranked[2], tags=both[:1])
    correct(ranked[5], tags=both, available_from=TODAY)
    correct(ranked[7], tags=both, available_until=TODAY + DAY)

    assert [each.id for each in browsing.similar(str(asked), 3)] == ranked[2:5]
    tagged = browsing.similar(str(asked), 2, tags=["NIÑOS", "4k"])
    assert [each.id for each in tagged] == [ranked[5], ranked[7]]


def test_similar_asks_another_version_that_knows_the_trailer(empty_servers):
    *known, late = stocked(4)
    version = trained(known).version
    assert [each.model for each in browsing.similar("ext:0", version=version)] == [version] * 2
    with pytest.raises(MatineeError, match=f"came after version {version}"):
        browsing.similar(str(late), version=version)
    with pytest.raises(NotFoundError, match=f"no version {10**30}"):
        browsing.similar("ext:0", version=10**30)


@pytest.mark.parametrize("is_trained", [False, True])
def test_the_top_lists_are_those_that_similar_gives(mixed, is_trained, monkeypatch):
    monkeypatch.setattr(top_lists, "_SCORES_AT_ONCE", 100)
    if is_trained:
        do(pointer.move, trained(mixed), pin=False)
    for count, tags in [(3, ()), (10**30, ()), (2, ["kids"]), (2, ["nobody's"])]:
        lists = json.loads(whole(exporting.similar("json", count, tags)))
        assert [each["id"] for each in lists] == mixed[5:]
        for each in lists:
            asked = browsing.similar(f"ext:{each['external_id']}", count, tags=tags)
            assert each["similar"] == [pytest.approx(vars(a), abs=1.1e-4) for a in asked]


def test_the_top_lists_outlast_a_swap_and_the_pruning_of_their_version(empty_servers):
    ids = stocked(5)
    old, expected = do(pointer.read).served, whole(exporting.similar("csv", 2))
    pieces = exporting.similar("csv", 2)
    do(pointer.move, trained(ids), pin=False)
    do(lambda db: db.execute(text(f"TRUNCATE vectors_{old.version}")))
    assert whole(pieces) == expected != whole(exporting.similar("csv", 2))

    pair = rows([expected])[1]
    assert (pair["external_id"], pair["rank"], pair["model"]) == ("0", "2", str(old.version))
    assert int(pair["similar_id"]) == ids[int(pair["similar_external_id"])]


def test_every_format_holds_the_catalogue(empty_servers, monkeypatch):
    monkeypatch.setattr(writers, "ROW_GROUP", 10)
    ids = stocked(25)
    correct(ids[0], title=TITLE, year=1995, tags=["@home", "4K"], available_from="2030-01-02")

    listed = json.loads(whole(exporting.catalogue("json")))
    assert listed == [browsing.show(str(each)).model_dump(mode="json") for each in ids]
    assert [*map(json.loads, whole(exporting.catalogue("jsonl")).splitlines())] == listed
    first, *rest = rows(exporting.catalogue("csv"))
    assert (first["title"], first["tags"], len(rest)) == (f"'{TITLE}", "'@home|4K", 24)

    pieces = list(exporting.catalogue("parquet"))
    assert sum(map(bool, pieces)) > 3
    table = pq.read_table(io.BytesIO(whole(pieces))).to_pylist()
    assert [row["id"] for row in table] == ids
    typed = [table[0][name] for name in ("external_id", "title", "year", "tags", "available_from")]
    assert typed == ["0", TITLE, 1995, ["@home", "4K"], date(2030, 1, 2)]


def test_an_empty_catalogue_makes_valid_files(empty_servers):
    do(pointer.want, do(models.untrained, {"objects": "1"}))
    for export in (exporting.catalogue, exporting.similar):
        assert json.loads(whole(export("json"))) == rows(export("csv")) == []
        assert pq.read_table(io.BytesIO(whole(export("parquet")))).num_rows == 0


def test_shots_become_rows_and_clips(empty_servers):
    [trailer_id] = stocked(1)
    correct(trailer_id, title=TITLE)
    do(lambda db: db.execute(update(tables.analyses).values(report={"shots": SHOTS})))

    cells = [list(row.values())[:7] for row in rows(exporting.shots("ext:0", "csv"))]
    assert cells == [
        ["1", "0.0", "1.0427", "1.0427", "", "card", ""],
        ["2", "1.0427", "4.5", "3.4573", "fade", "", "driving car"],
    ]
    written = whole(exporting.shots("ext:0", "otio")).decode()
    timeline = otio.adapters.read_from_string(written, "otio_json")
    _, clip = timeline.find_clips()
    assert (timeline.name, timeline.duration().to_seconds()) == (TITLE, pytest.approx(4.5))
    assert clip.source_range.start_time.to_seconds() == pytest.approx(1.0427)
    assert clip.media_reference.target_url == "https://films.example/0.mp4"
    assert list(clip.metadata["matinee"]["actions"]) == ["driving car"]


def test_errors_come_before_the_first_byte(empty_servers):
    waiting = Entry(location="https://films.example/a.mp4", film=Film(external_id="6"))
    do(enter_links, [waiting], Terms())
    for error, reason, export, arguments in [
        (BadInputError, "Use jsonl, json, csv, parquet", exporting.catalogue, ["otio"]),
        (BadInputError, "as xml", exporting.similar, ["xml"]),
        (BadInputError, "at least one", exporting.similar, ["csv", 0]),
        (BadInputError, "Use csv, otio", exporting.shots, ["ext:6", "parquet"]),
        (NotFoundError, "no trailer", exporting.shots, ["ext:7", "csv"]),
        (MatineeError, "still being analysed", exporting.shots, ["ext:6", "csv"]),
    ]:
        with pytest.raises(error, match=reason):
            export(*arguments)


def test_the_command_goes_by_the_files_name_and_refuses_stray_options(empty_servers, tmp_path):
    def export(*options):
        return CliRunner().invoke(app, list(map(str, options)))

    stocked(4)
    export("--similar", "-k", 2, "-o", tmp_path / "top.PARQUET")
    assert pq.read_table(tmp_path / "top.PARQUET")["rank"].to_pylist() == [1, 2] * 4
    assert export("--format", "csv").stdout.startswith("id,external_id,title")
    assert len(json.loads(export("--similar", "--json").stdout)) == 4
    for wrong in (["-k", 3], ["--tag", "a"], ["--similar", "--shots", 1]):
        assert export(*wrong).exit_code == 2
