from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.installation import Installation
from tests.stack import eventually, settled, without_worker


def parsed(text):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return {(s.name.removeprefix("matinee_"), *s.labels.values()): s.value for s in samples}


def test_metrics_follow_the_work(matinee, new_video, tmp_path):
    url = matinee.json("status")["urls"]["metrics"]

    def scrape():
        return parsed(urlopen(url).read().decode())

    before = scrape()
    (tmp_path / "noise.mp4").write_text("noise")
    with without_worker(matinee, "cpu"):
        added = matinee.json("add", new_video(), tmp_path / "noise.mp4")
        waiting = scrape()
    assert (waiting["queue_depth", "cpu"], waiting["queue_depth", "ingest"]) == (2, 0)
    assert waiting["queue_oldest_wait_seconds", "cpu"] > 0
    assert [settled(matinee, each["id"])["state"] for each in added] == ["done", "failed"]

    def growth(*key):
        return scrape()[key] - before[key]

    eventually(lambda: growth("stage_seconds_count", "publish") == 1)
    assert growth("stage_seconds_bucket", "+Inf", "decode") == 1
    assert growth("stage_seconds_sum", "actions") > 0
    assert growth("stage_failures_total", "bad_input", "decode") == 1
    assert scrape()["served_version",] == matinee.json("status")["model"]


def test_servers_that_do_not_answer_are_a_figure_too(tmp_path):
    found = parsed(Installation(tmp_path).run("metrics").stdout)
    assert found == {("server_up", "postgres"): 0, ("server_up", "redis"): 0}
