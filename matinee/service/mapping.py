"""The map of the catalogue."""

from enum import StrEnum
from typing import TypeVar

from schemas.errors import BadInputError
from schemas.maps import CLUSTER_COUNTS, CLUSTERINGS, MOST_GROUPS, Colouring, Map, Point, Projection
from schemas.pipeline import State
from storage import maps
from storage.database import transaction
from tasks import maps as drawing
from workers.learning import legend

Option = TypeVar("Option", bound=StrEnum)


def chart(
    projection: str = Projection.PCA, colouring: str = Colouring.GENRE, clusters: int = 8
) -> Map:
    """Ask again while it is preparing or stale: asking is also what brings back lost work."""
    projection, colouring = _one_of(Projection, projection), _one_of(Colouring, colouring)
    by_genre = colouring == Colouring.GENRE
    if not by_genre and clusters not in CLUSTER_COUNTS:
        raise BadInputError(f"A map has from 2 to {MOST_GROUPS} clusters, not {clusters}.")
    clustering = 0 if by_genre else CLUSTERINGS.index((colouring, clusters))
    with transaction() as db:
        now, kept = maps.subject(db), maps.kept(db, projection)
        if not now.total:
            return Map(state="ready", version=now.version)
        drawn = maps.points(db, projection, clustering) if kept and kept.stamp else None
        if is_stale := kept is None or kept.stamp != now.stamp:
            is_urgent = not drawn or (kept is not None and kept.version != now.version)
            maps.request(db, projection, is_urgent=is_urgent)
    if is_stale:
        drawing.send(projection)
    error = kept.error if kept and kept.state == State.FAILED else None
    if not (kept and drawn):
        return Map(state="failed" if error else "preparing", error=error, total=now.total)
    groups, indices = (
        legend.by_genre(drawn.genres)
        if by_genre
        else legend.by_cluster(drawn.clusters, drawn.genres)
    )
    return Map(
        state="ready",
        error=error,
        version=kept.version,
        total=now.total,
        is_stale=is_stale,
        groups=groups,
        points=list(map(Point, drawn.ids, drawn.titles, drawn.xs, drawn.ys, indices)),
    )


def _one_of(options: type[Option], given: str) -> Option:
    try:
        return options(given)
    except ValueError:
        name = options.__name__.lower()
        raise BadInputError(f"'{given}' is not a {name}. Use {', '.join(options)}.") from None
