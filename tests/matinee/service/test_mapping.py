import pytest
from sqlalchemy import text

from benchmarks import generated, stocking
from matinee.service import mapping, removing
from schemas.errors import BadInputError
from storage import maps, models, pointer
from tasks import broker, serving
from tasks import maps as task
from tests.storage.driving import do
from workers.learning import atlas


def run(statement):
    do(lambda db: db.execute(text(statement)))


def messages():
    """Takes them off the queue."""
    with broker.connected() as client:
        sent = sum(task.DRAW in each for each in client.lrange("train", 0, -1))
        client.delete("train")
    return sent


def stock(count, first=0):
    ids = do(stocking.stock, list(generated.films(count, seed=first)), first)
    serving.fill(do(pointer.read).served)
    return ids


def drawn(*options):
    mapping.chart(*options)
    task.draw("pca")
    messages()
    return mapping.chart(*options)


@pytest.fixture(autouse=True)
def _installation(empty_servers):
    run("TRUNCATE maps CASCADE")
    do(pointer.want, do(models.untrained, {"actions": "1"}))
    messages()


def test_an_empty_catalogue_needs_no_worker():
    chart = mapping.chart()
    assert (chart.state, chart.points, messages()) == ("ready", [], 0)


def test_one_job_serves_every_viewer_and_colouring():
    ids = stock(30)
    assert {mapping.chart("pca", way, 3).state for way in ("genre", "kmeans")} == {"preparing"}
    assert messages() == 1
    task.draw("pca")
    for colouring in ("kmeans", "hierarchical", "gaussian"):
        chart = mapping.chart("pca", colouring, 4)
        assert (chart.state, chart.is_stale, chart.total) == ("ready", False, 30)
        assert [point.id for point in chart.points] == ids
        indices = [point.group for point in chart.points]
        assert [group.count for group in chart.groups] == [indices.count(n) for n in range(4)]
        assert any(genre in chart.groups[0].name for genre in generated.GENRES)


def test_corrections_and_takedowns_show_at_once():
    gone, corrected, guessed = stock(3)
    run("""UPDATE analyses SET predicted_genres = '[{"label": "Western", "score": 0.9}]'""")
    drawn()
    removing.remove([str(gone)])
    run(f"UPDATE trailers SET title = 'Heat' WHERE id = {corrected}")
    run("UPDATE films SET genres = CASE external_id WHEN '1' THEN ARRAY['Crime', 'Noir'] END")
    chart = mapping.chart()
    named = {point.id: chart.groups[point.group].name for point in chart.points}
    assert (named, chart.points[0].title) == ({corrected: "Crime", guessed: "Western"}, "Heat")


def test_a_takedown_while_drawing_is_left_out(monkeypatch):
    gone, *others = stock(3)
    draw = atlas.draw
    monkeypatch.setattr(atlas, "draw", lambda *given: removing.remove([str(gone)]) and draw(*given))
    assert [point.id for point in drawn().points] == others


def test_a_stale_map_is_served_and_redrawn_only_after_a_rest():
    stock(3)
    drawn()
    stock(1, first=3)
    chart = mapping.chart()
    assert (chart.is_stale, len(chart.points), chart.total, messages()) == (True, 3, 4, 0)
    run("UPDATE maps SET rests_until = now()")
    assert (mapping.chart().state, messages()) == ("ready", 1)
    assert (len(drawn().points), mapping.chart().is_stale) == (4, False)


def test_a_swap_is_drawn_without_a_rest():
    stock(3)
    drawn()
    newer = do(models.create, do(pointer.read).served.edition_id)
    serving.fill(newer)
    do(pointer.move, newer, pin=False)
    assert (mapping.chart().version, drawn().version) == (0, newer.version)


def test_a_large_catalogue_is_sampled(monkeypatch):
    monkeypatch.setattr(maps, "MOST_POINTS", 4)
    stock(6)
    chart = drawn()
    assert (len(chart.points), chart.total, chart.is_stale) == (4, 6, False)


def test_a_failure_is_told_and_tried_again_only_much_later(monkeypatch):
    stock(3)
    with monkeypatch.context() as patch:
        patch.setattr(atlas, "draw", lambda *_: 1 / 0)
        chart = drawn()
    assert (chart.state, messages()) == ("failed", 0)
    assert "ZeroDivisionError" in chart.error
    run("UPDATE maps SET send_at = now() - interval '1 hour'")
    assert drawn().state == "ready"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["umap"], "not a projection"),
        (["pca", "red"], "not a colouring"),
        (["pca", "kmeans", 1], "2 to 12"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(BadInputError, match=cause):
        mapping.chart(*options)
