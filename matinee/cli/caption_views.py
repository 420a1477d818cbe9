"""How captions look to a person."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from matinee.cli.layout import facts, table
from matinee.cli.terminal import text
from schemas.captions import CaptionsImport, Taught
from schemas.findings import Shot


def imported(report: CaptionsImport) -> RenderableType:
    lines = {
        "Captions": f"{report.captions:,} of {report.pictures:,} pictures",
        "With names": f"{report.with_names:,} name someone in `matinee people list`",
        "Refused": report.refused and f"{report.refused:,}",
    }
    return Group(facts(lines), *(text(f"{e.source}: {e.reason}", "red") for e in report.refusals))


def caption(shot: Shot) -> Text:
    return text(shot.caption) + text(shot.caption and f" ({shot.caption_source})", "dim")


def taught(pictures: Sequence[Taught]) -> RenderableType:
    if not pictures:
        return "Nothing is captioned yet. Start with `matinee captions import FILE`."
    rows = [(each.id, each.source, "\n".join(each.captions)) for each in pictures]
    return table(["ID", "Picture", "Captions"], rows)
