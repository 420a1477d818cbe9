from schemas.findings import Shot
from schemas.records import TrailerDetails
from workers.exports.webvtt import cues


def test_each_captioned_shot_is_a_cue_whose_text_stays_text():
    said = [(0, 59.9996, "<b>A</b> --> B\n\n& C"), (60, 61, None), (61, 3723.5, "é")]
    shots = [Shot(start=a, end=b, transition=None, keyframe="", caption=c) for a, b, c in said]
    assert cues(TrailerDetails.model_construct(shots=shots)).decode() == (
        "WEBVTT\n\n"
        "1\n00:00:00.000 --> 00:01:00.000\n&lt;b&gt;A&lt;/b&gt; --&gt; B &amp; C\n\n"
        "3\n00:01:01.000 --> 01:02:03.500\né\n"
    )
