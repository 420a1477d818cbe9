"""Sorting a map's trailers into named groups, the largest first."""

from collections import Counter
from collections.abc import Sequence

from schemas.maps import MOST_GROUPS, Group

OTHER = "Other"

_GENRES_A_NAME = 2

Legend = tuple[list[Group], list[int]]  # the groups, and each trailer's index among them


def by_genre(genres: Sequence[Sequence[str]]) -> Legend:
    """By each trailer's first genre. The rarest genres, and none, make the last group."""
    firsts = [each[0] if each else OTHER for each in genres]
    counts = Counter(firsts)
    named = sorted(counts.keys() - {OTHER}, key=lambda name: (-counts[name], name))
    places = {name: place for place, name in enumerate(named[: MOST_GROUPS - 1])}
    indices = [places.get(name, len(places)) for name in firsts]
    names = [*places, OTHER]
    sizes = sorted(Counter(indices).items())
    return [Group(name=names[index], count=count) for index, count in sizes], indices


def by_cluster(clusters: Sequence[int], genres: Sequence[Sequence[str]]) -> Legend:
    """Each is named for the genres that it has most in excess of the whole map."""
    sizes = dict(Counter(clusters).most_common())
    within: dict[int, Counter[str]] = {cluster: Counter() for cluster in sizes}
    for cluster, its in zip(clusters, genres, strict=True):
        for genre in its:
            within[cluster][genre] += 1
    overall: Counter[str] = sum(within.values(), Counter())
    groups, taken = [], Counter[str]()
    for number, (cluster, size) in enumerate(sizes.items(), 1):
        name = _name(within[cluster], overall, size / len(clusters)) or f"Cluster {number}"
        taken[name] += 1
        groups.append(
            Group(name=name if taken[name] == 1 else f"{name} ({taken[name]})", count=size)
        )
    places = {cluster: place for place, cluster in enumerate(sizes)}
    return groups, [places[cluster] for cluster in clusters]


def _name(within: Counter[str], overall: Counter[str], share: float) -> str:
    excess = {genre: count - share * overall[genre] for genre, count in within.items()}
    ranked = sorted(within, key=lambda genre: (-excess[genre], -within[genre], genre))
    distinctive = [genre for genre in ranked if excess[genre] > 0] or ranked
    return ", ".join(distinctive[:_GENRES_A_NAME])
