"""Templates, and how they write figures. Whatever they are given is escaped."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

FOLDER = Path(__file__).parent


def render(request: Request, template: str, status: int = 200, **context: object) -> HTMLResponse:
    def here(**changes: object) -> str:
        """This page's address, with some parameters changed."""
        kept = {name: value for name, value in {**request.query_params, **changes}.items() if value}
        return f"?{urlencode(kept)}"

    state = request.scope.get("state", {})
    page = _templates.get_template(template).render(
        path=request.scope["path"],
        holder=state.get("holder"),
        csrf=state.get("csrf", ""),
        here=here,
        **context,
    )
    return HTMLResponse(page, status)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _span(seconds: float) -> str:
    """As coarse as an estimate deserves."""
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def _moment(when: datetime) -> Markup:
    """The browser turns it into the reader's own time."""
    local = when.astimezone()
    return Markup('<time datetime="{}">{}</time>').format(
        local.isoformat(), f"{local:%d %b %H:%M %Z}"
    )


def _share(value: float) -> str:
    return f"{value:.0%}"


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def _polyline(
    xs: Sequence[float], ys: Sequence[float], width: float, low: float, high: float
) -> str:
    """Points in a box of 100 by 100."""
    return " ".join(
        f"{100 * x / (width or 1):.2f},{96 - 92 * (y - low) / (high - low or 1):.1f}"
        for x, y in zip(xs, ys, strict=True)
    )


_templates = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "clock": _clock,
    "span": _span,
    "moment": _moment,
    "share": _share,
    "of": _count,
}
_templates.filters |= {
    "zip": zip,
    "flat": lambda lists: list(chain.from_iterable(lists)),
    "gap": lambda pair: pair[0] - pair[1],
}
_templates.globals["polyline"] = _polyline
