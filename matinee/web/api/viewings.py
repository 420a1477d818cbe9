"""Routes that tell Matinee about viewers, and make it forget them."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.requests import Request

from matinee.service import teaching
from matinee.web.api.parameters import FileName, Viewer
from matinee.web.bodies import RAW_BODY, Body
from schemas.viewings import AttributesImport, Erasure, ViewingsImport

router = APIRouter(tags=["Viewings"])


@router.post("/viewings", openapi_extra=RAW_BODY)
def import_viewings(
    request: Request,
    name: FileName = "viewings.csv",
    rating_scale: Annotated[float | None, Query(gt=0, allow_inf_nan=False)] = None,
) -> ViewingsImport:
    """A table of who watched what as the body, of up to 200 MB."""
    return teaching.import_viewings(Body(request).readall(), name, rating_scale)


@router.post("/viewers/attributes", openapi_extra=RAW_BODY)
def import_attributes(request: Request, name: FileName = "viewers.csv") -> AttributesImport:
    """A table of viewers and what is known of them as the body, of up to 200 MB."""
    return teaching.import_attributes(Body(request).readall(), name)


@router.delete("/viewers/{viewer}")
def forget(viewer: Viewer) -> Erasure:
    """Erase a viewer for good, and keep them out of later imports, even if they are unknown."""
    return teaching.forget([viewer])
