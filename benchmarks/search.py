"""Search on real servers: its accuracy, its floor and its speed. Analysers run in this process."""

from collections.abc import Mapping
from pathlib import Path

from schemas.findings import Analysis
from schemas.records import Detector, Entry
from storage import analyses, installation, models, trailers
from storage.database import transaction
from tasks import analysers
from tasks.indexes import moments
from workers.analysis.summary import summarise
from workers.arrays import Arrays
from workers.video.decode import decode
from workers.video.packs import Sample
from workers.video.spans import Span

# An installation has to name one. Search never runs it.
_DETECTOR = Detector(name="unused", family="transformers", revision="0")


def analyse(file: Path) -> tuple[Analysis, dict[str, Arrays]]:
    """As the pipeline does, with only the analysers that are cheap or that search needs."""
    chosen = {name: analysers.using(_DETECTOR)[name] for name in ("colour", moments.ANALYSER)}
    samples: dict[str, list[Sample]] = {name: [] for name in chosen}

    def keep(span: Span) -> None:
        for name, analyser in chosen.items():
            samples[name] += analyser.sample(span)

    timeline = decode(file, keep)
    features = {name: analyser.analyse(samples[name]) for name, analyser in chosen.items()}
    return summarise(timeline, chosen, features, str)[0], features


def publish(title: str, analysis: Analysis, features: Mapping[str, Arrays], **versions: str) -> int:
    """A new trailer. Its analysers are the current ones, but for those in `versions`."""
    with transaction() as db:
        installation.record_detector(db, _DETECTOR, replace=False)
        model = models.untrained(db, analysers.edition(analysers.recorded(db)) | versions)
        [trailer_id] = trailers.new_ids(db, 1)
        entry = Entry(location=f"https://films.example/{trailer_id}.mp4", title=title)
        trailers.create(db, {trailer_id: entry}, trailers.Terms())
        analyses.save(db, trailer_id, model.edition_id, analysis, {}, blocks=b"", extras=b"")
        moments.update(db, trailer_id, analysis, features)
    return trailer_id
