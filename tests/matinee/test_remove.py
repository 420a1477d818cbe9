from storage.tables import metadata
from tests.stack import eventually, stage_state, stored, without_worker


def rows_of(matinee, trailer_id):
    tables = [t for t in metadata.sorted_tables if "trailer_id" in t.c]
    return [
        table.name
        for table in tables
        if table.name != "cleanups"
        and matinee.sql(f"SELECT 1 FROM {table.name} WHERE trailer_id = :id", id=trailer_id)
    ]


def test_a_takedown_erases_everything_and_holds_until_forced(matinee, new_video, site, monkeypatch):
    monkeypatch.setitem(matinee.environment, "MATINEE_ALLOW_HOSTS", site.host)
    file = new_video()
    doomed, other = matinee.json("add", file, new_video("other.mp4"), "--wait")
    assert {"analyses", "vectors", "stages"} <= set(rows_of(matinee, doomed["id"]))

    assert matinee.json("remove", doomed["id"]) == [doomed]
    assert stored(matinee, doomed["id"]) == rows_of(matinee, doomed["id"]) == []
    assert matinee.json("similar", other["id"]) == []
    assert "no trailer" in matinee.json("show", doomed["id"], status=1)["error"]

    link = site.serve("/elsewhere.mp4", file.read_bytes())
    by_file, by_link = matinee.json("add", file, link, "--wait", status=1)
    assert "--force" in by_file["error"]
    assert "--force" in by_link["error"]
    eventually(lambda: stored(matinee, by_link["id"]) == [])

    [back] = matinee.json("add", link, "--force", "--wait")
    assert matinee.json("add", file) == [back]
    assert [each["id"] for each in matinee.json("similar", other["id"])] == [back["id"]]


def test_a_takedown_in_mid_pipeline_leaves_nothing(matinee, new_video):
    with without_worker(matinee, "gpu-detect"):
        [doomed] = matinee.json("add", new_video(shots=40))
        eventually(lambda: stage_state(matinee, doomed["id"], "actions") == "running")
        matinee.run("remove", doomed["id"])
    # The action worker takes one task at a time, so after this one the doomed task has ended.
    matinee.run("add", new_video("next.mp4"), "--wait")
    assert stored(matinee, doomed["id"]) == rows_of(matinee, doomed["id"]) == []


def test_an_unknown_id_removes_nothing(matinee, new_video):
    [kept] = matinee.json("add", new_video())
    assert "ext:nobody" in matinee.run("remove", kept["id"], "ext:nobody", status=1).stderr
    assert [each["id"] for each in matinee.json("list")] == [kept["id"]]
