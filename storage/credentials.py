"""Tokens, login links and sessions. They are long and random, so a plain digest keeps them safe."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, func, insert, select

from schemas.access import Access, Credential, Holder
from storage.tables.web import credentials

_is_expired = func.coalesce(credentials.c.expires_at < func.now(), False)


def issue(db: Connection, kind: Credential, holder: Holder, life: timedelta | None = None) -> str:
    db.execute(delete(credentials).where(_is_expired))
    secret = f"mt_{secrets.token_urlsafe(32)}"
    expires_at = None if life is None else func.now() + life
    row = {"digest": _digest(secret), "kind": kind, "expires_at": expires_at, **dict(holder)}
    db.execute(insert(credentials).values(row))
    return secret


def holder_of(db: Connection, secret: str, *kinds: Credential) -> Holder | None:
    query = select(*credentials.c["name", "can_write"]).where(
        credentials.c.digest == _digest(secret), credentials.c.kind.in_(kinds), ~_is_expired
    )
    row = db.execute(query).mappings().first()
    return Holder(**row) if row else None


def listed(db: Connection) -> list[Access]:
    query = select(
        credentials.c.name,
        func.bool_or(credentials.c.can_write).label("can_write"),
        func.min(credentials.c.created_at).label("created_at"),
        func.bool_or(credentials.c.kind == Credential.TOKEN).label("has_token"),
        func.count().filter(credentials.c.kind == Credential.SESSION).label("sessions"),
    )
    by_name = query.where(~_is_expired).group_by(credentials.c.name).order_by(credentials.c.name)
    return [Access(**row) for row in db.execute(by_name).mappings()]


def revoke(db: Connection, name: str) -> bool:
    return bool(db.execute(delete(credentials).where(credentials.c.name == name)).rowcount)


def end_logins(db: Connection) -> None:
    db.execute(delete(credentials).where(credentials.c.kind != Credential.TOKEN))


def withdraw(db: Connection, secret: str) -> None:
    db.execute(delete(credentials).where(credentials.c.digest == _digest(secret)))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
