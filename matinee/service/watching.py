"""Following channels, playlists, feeds and folders."""

import os
import time
from collections.abc import Collection
from pathlib import Path

from schemas.errors import BadInputError
from schemas.listings import Wanted
from schemas.records import storable
from schemas.settings import settings
from schemas.watches import Watch
from storage import watches
from storage.database import transaction
from tasks import dispatch, intake
from workers.ingest.locations import locate

FOLDER_SECONDS, LINK_SECONDS = 20, 900  # between checks, by default


def add(
    source: str | Path, wanted: Wanted, every: int | None = None, *, only_new: bool = False
) -> Watch:
    """Text is only ever taken for a link, and a path for a folder."""
    is_folder = isinstance(source, Path)
    location = os.path.abspath(source) if is_folder else str(locate(str(source), None))
    if is_folder and not os.path.isdir(location):
        raise BadInputError(f"There is no folder {location}, and a link starts with https://.")
    if storable(location) != location:
        raise BadInputError("The folder's name is not valid text. Rename it.")
    every = every or (FOLDER_SECONDS if is_folder else LINK_SECONDS)
    with transaction() as db:
        saved = watches.save(db, location, wanted, every, settings().allow_hosts, only_new=only_new)
        if is_folder and only_new and (check := watches.claim(db, saved)):
            # Now, so that a file that is dropped in a moment later is new.
            watches.sight(db, check, intake.files_in(Path(location)))
            watches.succeed(db, check, [], again_in=0)
        [watch] = watches.listed(db, [saved])
    dispatch.send_watches()
    return watch


def listing(ids: Collection[int] = ()) -> list[Watch]:
    with transaction() as db:
        return watches.listed(db, ids)


def remove(ids: Collection[int]) -> list[Watch]:
    """The trailers that they added stay."""
    with transaction() as db:
        removed = watches.listed(db, ids)
        watches.remove(db, ids)
    return removed


def check_now(ids: Collection[int]) -> list[int]:
    """Those named, or all."""
    with transaction() as db:
        chosen = [each.id for each in watches.listed(db, ids)]
        watches.make_due(db, chosen)
    dispatch.send_watches()
    return chosen


def checked(ids: Collection[int]) -> list[Watch]:
    """Wait until each has been looked at."""
    while True:
        with transaction() as db:
            if not watches.unchecked(db, ids):
                return [each for each in watches.listed(db) if each.id in ids]
        time.sleep(0.2)
