"""Routes about the installation itself."""

from fastapi import APIRouter

from matinee.service import activity
from matinee.service.status import status
from schemas.health import Status
from schemas.progress import QueueLoad

router = APIRouter(tags=["Operating"])


@router.get("/status")
def how_it_is() -> Status:
    return status()


@router.get("/queues")
def queues() -> list[QueueLoad]:
    return activity.queues()
