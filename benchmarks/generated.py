"""Made-up films, whose features, genres and audiences all follow from a few hidden traits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from schemas.findings import Kind
from schemas.learning import Split
from workers.analysis.analyser import block
from workers.arrays import Array, Arrays, unit
from workers.learning.audience.crowd import Crowd
from workers.learning.catalogue import Catalogue, Entry
from workers.learning.features import PROMPTS, SHAPE, SHOTS, VECTOR, Features, Portrait
from workers.models import prompts

GENRES = ["Heist", "Kaiju", "Noir", "Space opera", "Telenovela", "Wuxia"]

_TRAITS, _DISTRACTIONS = 6, 12  # the features show the second more than the first
_FANS_A_FILM, _VIEWERS = 20, 2000
_SPLITS = [*[Split.TRAINING] * 8, Split.VALIDATION, Split.GATE]


@dataclass(frozen=True)
class Film:
    portrait: Portrait
    genres: Sequence[str]
    fans: Array


def films(count: int, shots: int = 1, objects: int = 80, seed: int = 0) -> Iterator[Film]:
    """All seeds make films of one world. `objects` is the size of the detector's vocabulary."""
    world, random = np.random.default_rng(0), np.random.default_rng([1, seed])
    blocks = {
        "actions.labels": (400, 0.10),
        VECTOR: (512, 0.55),
        "colour.histogram": (112, 0.12),
        "motion.flow": (26, 0.08),
        "motion.pace": (8, 0.05),
        "objects.screen_time": (objects, 0.10),
    }
    tastes = world.standard_normal((min(_VIEWERS, count), _TRAITS))
    sizes = {name: size for name, (size, _) in blocks.items()} | {PROMPTS: len(prompts.GENRES)}
    looks = {n: world.standard_normal((_TRAITS + _DISTRACTIONS, s)) for n, s in sizes.items()}
    for _ in range(count):
        traits = random.standard_normal(_TRAITS)
        hidden = np.append(traits, 2 * random.standard_normal(_DISTRACTIONS))
        seen = {
            n: hidden @ look + 6 * random.standard_normal(sizes[n]) for n, look in looks.items()
        }
        vectors = unit(seen[VECTOR] + 6 * random.standard_normal((shots, sizes[VECTOR]), "f4"))
        extras: Arrays = {
            SHOTS: np.column_stack([vectors, random.exponential(2, shots)]).astype(np.float16),
            PROMPTS: seen[PROMPTS] / 8,
            SHAPE: np.array(random.choice([1.33, 1.85, 2.39])),
        }
        portrait = Portrait(
            {n: block(seen[n], weight) for n, (_, weight) in blocks.items()}, extras
        )
        appeal = tastes @ traits + 2 * random.gumbel(size=len(tastes))
        genres = [GENRES[trait] for trait in np.argsort(-traits)[:2]]
        yield Film(portrait, genres, np.argsort(-appeal)[:_FANS_A_FILM])


def catalogue(
    made: Sequence[Film],
    *,
    viewings: bool | Crowd = False,
    marks: Sequence[tuple[int, int, bool]] = (),
) -> Catalogue:
    """Of every ten films, the ninth is for validation and the tenth for the gate.

    `viewings` are those of the films' own fans, or a crowd.
    """
    entries = [Entry(n, Kind.VIDEO, _SPLITS[n % 10], each.genres) for n, each in enumerate(made)]
    if viewings is True:
        films = np.repeat(np.arange(len(made)), [len(each.fans) for each in made])
        viewers = np.concatenate([each.fans for each in made])
        viewings = crowd(viewers, films, np.full(len(films), np.nan))
    features = Features.of([replace(each.portrait, genres=each.genres) for each in made])
    return Catalogue(features, entries, viewings or None, marks)


def crowd(viewers: Array, films: Array, days: Array) -> Crowd:
    """From a viewer, a film and a day for each viewing."""
    order, counts = np.lexsort((days, viewers)), np.unique(viewers, return_counts=True)[1]
    starts, is_liked = np.append(0, counts.cumsum()), np.ones(len(films), bool)
    return Crowd(starts, films[order], days[order], is_liked, {}, counts.mean(), days.max())
