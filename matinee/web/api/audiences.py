"""Routes about who will watch what."""

from fastapi import APIRouter
from starlette.responses import Response

from matinee.service import forecasting
from matinee.web.api.parameters import Count, Id, Tags, Viewer
from matinee.web.bodies import attachment
from schemas.audiences import Comp, Prospect, Suggestion
from schemas.rankings import Ranking
from workers.exports.formats import Format

router = APIRouter(tags=["Audiences"])


@router.get("/trailers/{id}/audience")
def audience(id: Id, k: Count = 20) -> list[Prospect]:
    """The likeliest viewers, and how many to expect."""
    return forecasting.forecast(id, prospects=k).prospects


@router.get("/trailers/{id}/audience.csv", response_class=Response)
def audience_as_csv(id: Id, k: Count = 20) -> Response:
    pieces = forecasting.as_csv(forecasting.forecast(id, prospects=k).prospects)
    return attachment(pieces, "audience.csv", Format.CSV.media_type)


@router.get("/trailers/{id}/comps")
def comps(id: Id, k: Count = 20, by: Ranking = Ranking.COUNT) -> list[Comp]:
    """The films that its predicted audience is likeliest to have seen."""
    return forecasting.forecast(id, comps=k).comps[by]


@router.get("/viewers/{viewer}/recommendations")
def recommend(viewer: Viewer, tag: Tags, k: Count = 10) -> list[Suggestion]:
    """Unseen films that are available today. A viewer with no history gets popular ones."""
    return forecasting.recommend(viewer, k, tag)
