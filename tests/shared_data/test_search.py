from benchmarks import search
from tests.media import needs_shared


@needs_shared
def test_a_first_caption_finds_its_image_first(empty_servers):
    assert search.first_captions_found() >= search.TARGET
