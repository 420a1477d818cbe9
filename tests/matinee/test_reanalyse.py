from tests.media import write_still
from tests.stack import eventually, settled, stored, without_worker
from tests.tiny_yolo import backdrop, draw
from workers.models.detector_choice import DETR


def still_with_box(folder, seed):
    picture = draw(backdrop(seed, 160, 160), "box", (0.2, 0.2, 0.6, 0.6))
    return write_still(folder / f"{seed}.png", picture)


def labels(matinee, trailer):
    return {each["label"] for each in matinee.json("show", trailer["id"])["objects"]}


def test_a_stage_is_redone_from_the_stored_source(matinee, new_video):
    file = new_video(shots=2)
    [added] = matinee.json("add", file, "--wait")
    file.unlink()
    before = matinee.json("show", added["id"])
    eventually(lambda: len(stored(matinee, added["id"])) == 9)
    assert matinee.json("reanalyse") == []

    matinee.run("reanalyse", added["id"], "--stage", "colour", "--wait")
    after = matinee.json("show", added["id"])
    redone = [new["name"] for new in after.pop("stages") if new not in before["stages"]]
    assert redone == ["decode", "colour", "publish"]
    assert (after["colour"], after["actions"]) == (before["colour"], before["actions"])
    eventually(lambda: len(stored(matinee, added["id"])) == 9)


def test_old_features_serve_until_one_swap_brings_the_new_detector(matinee, tiny_yolo, tmp_path):
    first, second = matinee.json("add", *(still_with_box(tmp_path, n) for n in (11, 12)), "--wait")
    old = matinee.json("status")["model"]
    with without_worker(matinee, "gpu-detect"):
        matinee.run("reanalyse", "--detector", DETR)
        status = matinee.json("status")
        assert (status["detector"], status["model"]) == (DETR, old)
        assert "2 more trailers" in status["warnings"][-1]
        assert labels(matinee, first) == {"box"}
        assert [each["model"] for each in matinee.json("similar", first["id"])] == [old]
        # Hold one back, so that a newcomer arrives in the middle of the change.
        hold = """
            UPDATE stages SET state = 'ready', next_attempt_at = now() + :delay
            WHERE trailer_id = :id AND name = 'objects' AND state IN ('ready', 'sent') RETURNING 1
        """
        eventually(lambda: matinee.sql(hold, id=second["id"], delay="1 hour"))

    [newcomer] = matinee.json("add", still_with_box(tmp_path, 13), "--wait")
    meanwhile = {(each["id"], each["model"]) for each in matinee.json("similar", first["id"])}
    assert meanwhile == {(second["id"], old), (newcomer["id"], old)}

    matinee.sql(hold, id=second["id"], delay="0 s")
    settled(matinee, second["id"])
    eventually(lambda: matinee.json("status")["model"] != old)
    assert [each["model"] != old for each in matinee.json("similar", first["id"])] == [True, True]
    assert "box" not in labels(matinee, first)

    matinee.run("reanalyse", "--detector", tiny_yolo, "--wait")
    assert matinee.json("status")["model"] == old
    assert labels(matinee, newcomer) == {"box"}
    matinee.run("remove", first["id"])
    assert stored(matinee, first["id"]) == []
    assert matinee.sql("SELECT 1 FROM vectors WHERE trailer_id = :id", id=first["id"]) == []


def test_a_detector_that_cannot_be_loaded_changes_nothing(matinee, tmp_path):
    (tmp_path / "bad.pt").write_text("not a model")
    finished = matinee.run("reanalyse", "--detector", tmp_path / "bad.pt", status=1)
    assert "bad.pt cannot be loaded" in finished.stderr
    assert matinee.json("status")["detector"] == "tiny.pt"
