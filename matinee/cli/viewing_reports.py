"""How imports of viewings and attributes, and erasures, look to a person."""

from collections.abc import Mapping

from rich.console import Group, RenderableType

from matinee.cli.layout import facts
from matinee.cli.terminal import text
from schemas.viewings import AttributesImport, Erasure, ViewingsImport


def viewings(imported: ViewingsImport) -> RenderableType:
    known = imported.viewings - imported.added - imported.updated
    scale = imported.rating_scale
    lines = {
        "Viewings": f"{imported.viewings:,} by {imported.viewers:,} viewers: "
        f"{imported.added:,} new, {imported.updated:,} updated, {known:,} known already",
        "Disliked": (scale or imported.disliked)
        and f"{imported.disliked:,} count as seen, not as liked"
        + (f" (half of {scale:g} or less; --rating-scale changes that)" if scale else ""),
        "Abandoned": imported.abandoned
        and f"{imported.abandoned:,} count as seen, not as liked (less than half watched)",
        "Waiting": imported.unknown
        and f"{imported.unknown:,} are of {imported.unknown_films:,} films that are not here. "
        "They count once those are added under the same ids",
        "Skipped": imported.forgotten and f"{imported.forgotten:,} rows of forgotten viewers",
    }
    return _with_refusals(lines, imported)


def attributes(imported: AttributesImport) -> RenderableType:
    lines = {
        "Viewers": f"{imported.viewers:,}",
        "Attributes": ", ".join(imported.attributes),
        "Not stored": imported.identifying
        and f"{', '.join(imported.identifying)}. What identifies a person is of no use to a model",
        "Skipped": imported.forgotten and f"{imported.forgotten:,} forgotten viewers",
    }
    return _with_refusals(lines, imported)


def erasure(erased: Erasure) -> RenderableType:
    return (
        f"Erased {erased.viewers:,} known viewers and their {erased.viewings:,} viewings. "
        "Later imports skip all that you named."
    )


def _with_refusals(
    lines: Mapping[str, object], imported: ViewingsImport | AttributesImport
) -> RenderableType:
    refusals = (text(f"{each.source}: {each.reason}", "red") for each in imported.refusals)
    refused = imported.refused and f"{imported.refused:,} rows"
    return Group(facts({**lines, "Refused": refused}), *refusals)
