"""Can the audience model tell apart trailers by the order of their shots' lengths alone?

python -m benchmarks.pacing
"""

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import cinemas, generated, report
from workers.arrays import Array
from workers.learning import contests
from workers.learning.features import Features
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import sharing_cores

_NEW_FILMS = 100


@sharing_cores()
def auc(pacings: tuple[Array, Array], films: int, *, pooled: bool = False) -> float:
    """For each viewer, how well new films of their own pacing are put above the others."""
    (known, _), (new, camps) = cinemas.paced(films, pacings), cinemas.paced(_NEW_FILMS, pacings, 1)
    if pooled:
        known, new = ([cinemas.mean_pooled(film) for film in each] for each in (known, new))
    catalogue = generated.catalogue(known, viewings=True)
    audience = contests.of_audience(Lesson(catalogue), lambda _: None).part
    assert audience is not None
    assert catalogue.turnout is not None
    crowd, tastes = catalogue.turnout.crowd, audience.tower.vectors(catalogue.features)[:, :-1]
    chances = np.transpose(
        [
            audience.attendance.chances(crowd, crowd.closeness(tastes @ vector[:-1]), vector[-1])
            for vector in audience.tower.vectors(Features.of([film.portrait for film in new]))
        ]
    )
    return float(np.mean([roc_auc_score(camps == v % 2, own) for v, own in enumerate(chances)]))


def main() -> None:
    report.header("Pacings", "Convolution", "Mean pooling")
    met = {}
    for name, pacings in cinemas.PACINGS.items():
        convolved, pooled = auc(pacings, 600), auc(pacings, 600, pooled=True)
        report.row(name, f"{convolved:.3f}", f"{pooled:.3f}")
        met[name] = convolved > max(0.9, pooled + 0.3)
    report.conclude(met)


if __name__ == "__main__":
    main()
