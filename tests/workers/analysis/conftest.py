import pytest

from tests.media import write_still, write_video
from workers.analysis.summary import summarise
from workers.video.decode import decode


@pytest.fixture
def analyse(tmp_path):
    """Runs analysers over frames, a picture or a file, with no server up."""

    def run(source, *analysers):
        if isinstance(source, list):
            source = write_video(tmp_path / "a.mp4", source)
        elif hasattr(source, "shape"):
            source = write_still(tmp_path / "a.png", source)
        spans = []
        timeline = decode(source, spans.append)
        named = {type(each).__name__: each for each in analysers}
        features = {
            name: each.analyse(sample for span in spans for sample in each.sample(span))
            for name, each in named.items()
        }
        return summarise(timeline, named, features, str)[:2]

    return run
