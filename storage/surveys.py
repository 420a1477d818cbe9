"""The questions that judges were asked, their sides, and their answers."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, update
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import NotFoundError
from schemas.surveys import Choice, Pick
from storage.catalogue import title
from storage.tables import trailers, vectors
from storage.tables.looks import survey_questions as questions


class Pair(NamedTuple):
    first: int  # the older version
    second: int


class Asked(NamedTuple):
    id: int
    left_version: int
    trailer: Pick


def vectors_differ(db: Connection, pair: Pair) -> bool:
    """They do not where a version has only carried its forerunner's similarity forward."""
    ours, theirs = vectors.alias(), vectors.alias()

    def same(name: str) -> ColumnElement[bool]:
        return func.halfvec_send(ours.c[name]) == func.halfvec_send(theirs.c[name])

    differs = select(~(same("item") & same("query"))).where(
        theirs.c.version == pair.second, theirs.c.trailer_id == ours.c.trailer_id
    )
    found = select(1).where(ours.c.version == pair.first, differs.scalar_subquery()).limit(1)
    return db.scalar(found) is not None


def candidates(db: Connection, pair: Pair, judge: str, count: int) -> Sequence[int]:
    """Trailers that both versions know and `judge` has not judged: any left open, then by lot."""
    asked = select(questions.c.trailer_id).where(questions.c.trailer_id.is_not(None))
    asked = asked.filter_by(**pair._asdict(), judge=judge)
    first, second = (select(vectors.c.trailer_id).filter_by(version=each) for each in pair)
    judged, still_open = asked.where(questions.c.choice.is_not(None)), asked.filter_by(choice=None)
    unjudged = first.intersect(second).subquery().select().except_(judged).subquery().c.trailer_id
    query = select(unjudged).order_by(unjudged.not_in(still_open), func.random())
    return db.scalars(query.limit(count)).all()


def ask(db: Connection, pair: Pair, judge: str, trailer_id: int) -> Asked | None:
    """A question that was left open keeps its sides. None: it is answered, or was taken down."""
    named = select(title).where(trailers.c.id == trailer_id)
    if (name := db.scalar(named.with_for_update(read=True, key_share=True))) is None:
        return None
    new = insert(questions).values(
        **pair._asdict(), judge=judge, trailer_id=trailer_id, left_version=secrets.choice(pair)
    )
    kept = new.on_conflict_do_update(
        "asked_once", set_={"judge": judge}, where=questions.c.choice.is_(None)
    )
    row = db.execute(kept.returning(*questions.c["id", "left_version"])).first()
    return Asked(row.id, row.left_version, Pick(id=trailer_id, title=name)) if row else None


def answer(db: Connection, question_id: int, choice: Choice, judge: str) -> None:
    theirs = (questions.c.id == question_id) & (questions.c.judge == judge)
    first_answer = func.coalesce(questions.c.choice, choice)
    if not db.execute(update(questions).where(theirs).values(choice=first_answer)).rowcount:
        raise NotFoundError(f"{judge} was not asked question {question_id}.")


def counts(db: Connection) -> dict[Pair, tuple[int, int, int]]:
    """For each pair with answers, newest first: the first's wins, the second's, and the ties."""
    its = questions.c
    is_tie = its.choice == "tie"
    first_won = (its.choice == "left") == (its.left_version == its.first)
    outcomes = (~is_tie & first_won, ~is_tie & ~first_won, is_tie)
    rows = db.execute(
        select(its.first, its.second, *(func.count().filter(each) for each in outcomes))
        .where(its.choice.is_not(None))
        .group_by(its.first, its.second)
        .order_by(its.second.desc(), its.first.desc())
    )
    return {Pair(first, second): (won, lost, ties) for first, second, won, lost, ties in rows}
