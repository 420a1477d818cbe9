"""Footage that two trailers share. The fields are the public JSON."""

from pydantic import BaseModel

from schemas.findings import Figure


class Span(BaseModel):
    """One stretch, in seconds of the trailer that was asked about and of the other."""

    start: Figure
    end: Figure
    other_start: Figure
    other_end: Figure


class Sharing(BaseModel):
    """Shares are of the footage that counts, so without black frames and title cards."""

    share: Figure  # the part of this trailer that the other has
    other_share: Figure  # the part of the other that this one has
    is_copy: bool  # the same cut: nearly all of both, in the same order
    spans: list[Span]


class _Other(BaseModel):
    id: int
    title: str
    duration: Figure


class Overlap(Sharing, _Other):
    """Another trailer, and what it shares with the one that was asked about."""
