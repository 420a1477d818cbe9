"""Who will watch a trailer, which films will share its audience, and what a viewer may like."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import TypedDict

import numpy as np
from sqlalchemy import Connection

from matinee.service import browsing
from schemas.audiences import Comp, Forecast, Prospect, Suggestion
from schemas.errors import MatineeError
from schemas.rankings import Ranking
from schemas.viewings import Totals
from storage import audiences, catalogue, histories, pointer
from storage.audiences import Likenesses
from storage.database import snapshot
from tasks import versions
from workers.arrays import Array
from workers.exports import layouts, writers
from workers.exports.formats import Format
from workers.ingest.ids import viewer_id
from workers.learning.audience.crowd import Crowd, share_of_one
from workers.learning.audience.forecast import Outlook
from workers.learning.audience.model import Attendance, standardised

_NO_VIEWINGS = (
    "Matinee knows of no viewings. Import a table with the columns 'viewer' and 'film id', and "
    "best also 'time': `matinee viewings import FILE`."
)
_NONE_HERE = (
    "None of the imported viewings is of a film that is here. Add those films' trailers under the "
    "ids that the viewings use, or import viewings of these: `matinee viewings import FILE`."
)

_kept: dict[int, tuple[Array, Crowd]] = {}  # by generation; millions take a moment to read
_keeping = Lock()


class _Maker(TypedDict):
    model: int
    trained: bool


def forecast(reference: str, *, prospects: int = 0, comps: int = 0) -> Forecast:
    """With at most so many of each."""
    with snapshot() as db:
        model, named = pointer.served(db), catalogue.resolve(db, reference)
        trailer_id = browsing.encoded(db, named, model.version)
        totals, own = _totals(db), audiences.vectors_of(db, model.version, trailer_id)
        others = audiences.likenesses(db, model.version, own)
        if not others.numbers:
            raise MatineeError(_NONE_HERE)
        (ids, crowd), number = _everybody(db, totals), audiences.number_of(db, trailer_id)
        likeness = np.full(max(crowd.films.max(), number or 0) + 1, np.nan, np.float32)
        likeness[others.numbers] = others.scores
        if own.audience and (learnt := versions.weights(model).audience):
            outlook = Outlook(learnt.attendance, crowd, likeness, own.audience[-1], number)
        else:
            sizes = np.array(others.sizes)[np.array(others.numbers) != number]
            untrained = Attendance.untrained(sizes, len(crowd))
            outlook = Outlook(untrained, crowd, standardised(likeness, number), 0, number)
        maker = _Maker(model=model.version, trained=bool(own.audience))
        return Forecast(
            expected=outlook.chances.sum(),
            attended=len(outlook.attendees),
            viewers=len(crowd),
            is_trained=maker["trained"],
            prospects=_prospects(db, outlook, ids, prospects, maker) if prospects else [],
            comps=_comps(db, outlook, others, number, comps, maker) if comps else {},
        )


def as_csv(prospects: Sequence[Prospect]) -> Iterator[bytes]:
    return writers.write(prospects, layouts.PROSPECTS, Format.CSV)


def recommend(viewer: str, count: int = 10, tags: Sequence[str] = ()) -> list[Suggestion]:
    """Films that the viewer has not seen, are available today and have all of `tags`."""
    with snapshot() as db:
        model, totals = pointer.served(db), _totals(db)
        crowd = Crowd.of(histories.of_viewer(db, viewer_id(viewer)), totals)
        learnt, watched = versions.weights(model).audience, crowd.films.tolist()
        known, mean = audiences.mean_of(db, model.version, watched, is_trained=bool(learnt))
        if not known:
            scoring = audiences.by_popularity(totals.viewers)
        elif learnt:
            taste = np.array(mean[:-1]) * known * share_of_one(np.array(known))
            scoring = audiences.by_taste(*learnt.attendance.question(crowd, taste))
        else:
            scoring = audiences.by_taste(mean, None)
        found = audiences.unseen(db, model.version, scoring, watched, count, tags)
    return [
        each.model_copy(update={"popular": not known, "trained": bool(learnt)}) for each in found
    ]


def _totals(db: Connection) -> Totals:
    if not (totals := histories.totals(db)).viewers:
        raise MatineeError(_NO_VIEWINGS)
    return totals


def _everybody(db: Connection, totals: Totals) -> tuple[Array, Crowd]:
    with _keeping:
        if totals.generation not in _kept:
            _kept.clear()
            read = histories.read(db)
            _kept[totals.generation] = read.viewers, Crowd.of(read, totals)
        return _kept[totals.generation]


def _prospects(
    db: Connection, outlook: Outlook, ids: Array, count: int, maker: _Maker
) -> list[Prospect]:
    best, expected = outlook.likeliest(count), outlook.chances.sum()
    names = histories.names(db, ids[best].tolist())
    columns = ids[best], outlook.chances[best].astype(np.float32), np.isin(best, outlook.attendees)
    return [
        Prospect(
            viewer=names[id],
            score=float(f"{chance:.6g}"),
            attended=attended,
            expected_audience=expected,
            **maker,
        )
        for id, chance, attended in zip(*(each.tolist() for each in columns), strict=True)
    ]


def _comps(
    db: Connection, outlook: Outlook, others: Likenesses, own: int | None, count: int, maker: _Maker
) -> dict[Ranking, list[Comp]]:
    is_other = np.array(others.numbers) != own
    predicted, actual = outlook.crossovers(np.array(others.numbers)[is_other])
    trailer_ids = np.array(others.trailer_ids)[is_other]

    def ranked(by: Ranking) -> Iterator[Comp]:
        best = predicted.order(by)[:count]
        names = audiences.names(db, ids := trailer_ids[best].tolist())
        actuals = actual.of(best, by) if actual else [None] * len(best)
        for id, foretold, found in zip(ids, predicted.of(best, by), actuals, strict=True):
            score = foretold.share if by is Ranking.COUNT else foretold.lift / (1 + foretold.lift)
            yield Comp(**names[id], score=score, **maker, predicted=foretold, actual=found)

    return {by: list(ranked(by)) for by in Ranking}
