"""The schema. Migrations build it, and a test fails when the two drift apart."""

from storage.tables import captions, feeding, follow_ups, footage, looks, people, search, web
from storage.tables.common import metadata
from storage.tables.learning import (
    analyses,
    editions,
    installation,
    marks,
    models,
    trainings,
    vectors,
)
from storage.tables.pipeline import (
    cleanups,
    films,
    hosts,
    identities,
    sightings,
    stages,
    successors,
    tokens,
    trailer_ids,
    trailers,
    watches,
)
from storage.tables.viewings import (
    forgotten_viewers,
    packed_viewings,
    viewers,
    viewing_totals,
    watched_films,
)

__all__ = [
    "analyses",
    "captions",
    "cleanups",
    "editions",
    "feeding",
    "films",
    "follow_ups",
    "footage",
    "forgotten_viewers",
    "hosts",
    "identities",
    "installation",
    "looks",
    "marks",
    "metadata",
    "models",
    "packed_viewings",
    "people",
    "search",
    "sightings",
    "stages",
    "successors",
    "tokens",
    "trailer_ids",
    "trailers",
    "trainings",
    "vectors",
    "viewers",
    "viewing_totals",
    "watched_films",
    "watches",
    "web",
]
