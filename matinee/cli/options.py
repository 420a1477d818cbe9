"""The arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

_ID_HELP = "Matinee's id for a trailer, or ext: followed by your own id for a film."

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Wait = Annotated[bool, Option("--wait", help="Stay until each trailer is done or has failed.")]
Id = Annotated[str, Argument(metavar="ID", help=_ID_HELP)]
Ids = Annotated[list[str], Argument(metavar="ID...", help=_ID_HELP)]
OptionalIds = Annotated[list[str] | None, Argument(metavar="[ID]...", help=_ID_HELP)]
