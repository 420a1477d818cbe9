"""The parameters that several routes take."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import AfterValidator

from schemas.records import Text, storable

SLASH_IN_ID = "\0"  # stands for %2F while a route is chosen

_WithSlashes = Annotated[
    str, AfterValidator(lambda given: storable(given.replace(SLASH_IN_ID, "/")))
]

Id = Annotated[
    _WithSlashes, Path(description="Matinee's id for a trailer, or ext: and your id for a film")
]
Viewer = Annotated[_WithSlashes, Path(description="Your id for a viewer")]
Number = Annotated[int, Path(ge=0, lt=2**63)]
Count = Annotated[int, Query(ge=1, description="How many")]
Tags = Annotated[
    list[Text], Query(default_factory=list, description="Only films with all of these")
]
Version = Annotated[int, Query(ge=0, lt=2**31)]
FileName = Annotated[Text, Query(min_length=1, max_length=255, description="The file's name")]
