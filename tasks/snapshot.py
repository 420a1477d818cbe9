"""Reading what a training learns from."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from schemas.findings import Kind
from schemas.learning import Split
from storage import analyses, audiences, histories, labels, marks
from storage.database import snapshot, transaction
from storage.models import Model
from tasks import encoding, serving
from workers.batching import batched_with_progress
from workers.learning import splits
from workers.learning.audience.crowd import Crowd
from workers.learning.audience.turnout import ELSEWHERE
from workers.learning.catalogue import Catalogue, Entry
from workers.learning.features import Features, Portrait


def take(model: Model, progress: Callable[[float], None]) -> Catalogue:
    """Every trailer that has the edition of `model`. New films are given their splits for good."""
    with transaction() as db:
        listed, marked = labels.of_edition(db, model.edition_id), marks.every(db)
    portraits = dict(_portraits(model, [each.trailer_id for each in listed], progress))
    found = [each for each in listed if each.trailer_id in portraits]  # some may have been removed
    features = Features.of([portraits.pop(each.trailer_id) for each in found])
    films = [each.film_id for each in found]
    stored = {each.film_id: Split(each.split) for each in found if each.split}
    names = {each.film_id: each.name for each in found}
    given = splits.assign(features.joined(), films, names, stored) if films else {}
    with transaction() as db:
        labels.save_splits(db, dict(given.items() - stored.items()))
    entries = [
        Entry(each.film_id, Kind(each.kind), given[each.film_id], each.genres or [])
        for each in found
    ]
    return Catalogue(features, entries, _crowd(), marked)


def _portraits(
    model: Model, trailer_ids: list[int], progress: Callable[[float], None]
) -> Iterator[tuple[int, Portrait]]:
    for batch in batched_with_progress(trailer_ids, serving.BATCH, progress):
        with transaction() as db:
            for row in analyses.published(db, model, batch):
                yield row.trailer_id, encoding.portrait(db, model, row)


def _crowd() -> Crowd:
    """With films by their ids. Viewers' names stay in the database."""
    with snapshot() as db:
        crowd, ids = Crowd.of(histories.read(db), histories.totals(db)), audiences.numbers(db)
    id_of = np.full(max(crowd.films.max(initial=0), 0, *ids) + 1, ELSEWHERE)
    id_of[list(ids)] = list(ids.values())
    return replace(crowd, films=id_of[crowd.films])
