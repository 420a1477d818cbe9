"""The schema. Migrations build it, and a test fails when the two drift apart."""

from storage.tables import feeding, footage, looks, search, web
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
    "cleanups",
    "editions",
    "feeding",
    "films",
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
