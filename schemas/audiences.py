"""Who will watch a film, which films share its audience, and what a viewer may like."""

from pydantic import BaseModel

from schemas.findings import Figure
from schemas.learning import Measure
from schemas.rankings import Ranking
from schemas.records import Match


class Prospect(BaseModel):
    viewer: str
    score: float  # the chance that they attend
    attended: bool  # already; the score does not know it
    expected_audience: Figure  # of the film, and so the same for each of its prospects
    model: int
    trained: bool  # whether that version has an audience model


class Crossover(BaseModel):
    """How much of one film's audience saw another."""

    rank: int
    viewers: Figure
    share: Measure  # of the audience
    lift: Measure  # against the audience of an average film


class Comp(Match):
    score: Measure
    trained: bool
    predicted: Crossover
    actual: Crossover | None  # None until the film has viewings


class Forecast(BaseModel):
    expected: Figure
    attended: int
    viewers: int  # all who are known
    is_trained: bool
    prospects: list[Prospect]
    comps: dict[Ranking, list[Comp]]


class Suggestion(Match):
    score: Measure
    trained: bool = False
    popular: bool = False  # offered since nothing is known of the viewer's taste
