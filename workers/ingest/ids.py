"""The ids by which a team knows its viewers and films."""

from schemas.errors import BadInputError
from schemas.records import storable
from workers.ingest import tables

# What the viewer's column may be called, the likeliest first.
VIEWER_HEADINGS = (
    "viewer viewerid userid user customerid customer accountid profileid memberid usuario idusuario"
)
_LONGEST_ID = 200


def viewer_id(typed: str) -> str:
    """The name under which a viewer is stored, from their id as somebody typed or pasted it."""
    if not (found := _undressed("viewer", typed.strip())):
        raise BadInputError("The viewer's id is empty.")
    return found


def in_cell(field: str, cell: str) -> str:
    if not (found := _undressed(field, cell)):
        raise BadInputError(f"The row has no {field}.")
    if found.lower() in ("total", "totals", "grand total"):
        raise BadInputError("The row holds totals, not a viewing.")
    return found


def _undressed(field: str, text: str) -> str:
    if len(found := storable(tables.identifier(text))) > _LONGEST_ID:
        raise BadInputError(f"The {field}'s id is longer than {_LONGEST_ID} characters.")
    return found
