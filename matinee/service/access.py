"""Letting people and programs in, and shutting them out again."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from schemas.access import Access, Credential, Grant, Holder
from schemas.errors import BadInputError, NotFoundError
from schemas.records import storable
from schemas.settings import settings
from storage import credentials
from storage.database import transaction

OWNER = "owner"
LINK_LIFE, SESSION_LIFE = timedelta(days=3), timedelta(days=30)


def create_token(name: str, *, can_write: bool) -> Grant:
    holder = _holder(name, can_write=can_write)
    with transaction() as db:
        if any(each.name == name for each in credentials.listed(db)):
            raise BadInputError(f"'{name}' is taken. Choose another name, or revoke that one.")
        return Grant(**dict(holder), token=credentials.issue(db, Credential.TOKEN, holder))


def login_link(name: str = OWNER, *, can_write: bool = True) -> Grant:
    holder = _holder(name, can_write=can_write)
    with transaction() as db:
        if any(e.name == name and e.can_write != can_write for e in credentials.listed(db)):
            raise BadInputError(f"'{name}' has other rights already. Revoke those first.")
        code = credentials.issue(db, Credential.LINK, holder, LINK_LIFE)
    return Grant(**dict(holder), link=f"{settings().public_url}/login?code={code}")


def listing() -> list[Access]:
    with transaction() as db:
        return credentials.listed(db)


def revoke(name: str) -> None:
    """Its token, its links and its sessions, at once."""
    with transaction() as db:
        if not credentials.revoke(db, storable(name)):
            raise NotFoundError(f"Nobody is named '{name}'. `matinee tokens list` lists the names.")


def holder_of(secret: str, kind: Credential) -> Holder | None:
    with transaction() as db:
        return credentials.holder_of(db, secret, kind)


def open_session(secret: str) -> str | None:
    """For a login link's code, or a token."""
    with transaction() as db:
        holder = credentials.holder_of(db, secret, Credential.LINK, Credential.TOKEN)
        return credentials.issue(db, Credential.SESSION, holder, SESSION_LIFE) if holder else None


def withdraw(secret: str) -> None:
    with transaction() as db:
        credentials.withdraw(db, secret)


@contextmanager
def brief_token() -> Iterator[str]:
    """Whoever can reach the database needs no other proof to ask the web app a question."""
    holder = Holder(name="command line", can_write=False)
    with transaction() as db:
        token = credentials.issue(db, Credential.TOKEN, holder, timedelta(minutes=5))
    try:
        yield token
    finally:
        withdraw(token)


def _holder(name: str, *, can_write: bool) -> Holder:
    if not re.fullmatch(r"\w[\w .@+-]{0,63}", name):
        raise BadInputError("A name has up to 64 letters, digits, spaces and . @ + - signs.")
    return Holder(name=name, can_write=can_write)
