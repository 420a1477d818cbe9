"""From what someone typed after `people add` to the people and photos that it means."""

import os
from collections.abc import Sequence
from pathlib import Path

from schemas.errors import BadInputError
from schemas.people import Introduction
from workers.ingest.folders import media_in
from workers.ingest.locations import is_media_name


def expand(
    name: str, photos: Sequence[Path], description: str | None, aliases: Sequence[str] | None
) -> list[tuple[Introduction, list[Path]]]:
    if not photos and description is None and aliases is None and os.path.isdir(name):
        return _people_in(Path(name))
    if is_media_name(name) or (os.sep in name and not photos):
        raise BadInputError(
            f"{name} is not a person's name. Give a name and then photos, "
            "or only a folder that has a subfolder for each person."
        )
    files = [file for photo in photos for file in _files_of(photo)]
    also = None if aliases is None else [each for each in aliases if each.strip()]
    return [(Introduction(name=name, description=description, aliases=also), files)]


def _files_of(photo: Path) -> list[Path]:
    if not os.path.isdir(photo):
        return [photo]
    if not (files := list(media_in(photo))):
        raise BadInputError(f"There are no images in {photo}.")
    return files


def _people_in(folder: Path) -> list[tuple[Introduction, list[Path]]]:
    theirs = [each for each in sorted(folder.glob("[!.]*")) if each.is_dir()]
    if not theirs:
        raise BadInputError(
            f"{folder} has no subfolders. Give it one for each person, named after them, "
            f"or say whose photos it holds: matinee people add NAME {folder}"
        )
    return [(Introduction(name=each.name), list(media_in(each))) for each in theirs]
