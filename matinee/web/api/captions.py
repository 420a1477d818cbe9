"""Routes about captions."""

from fastapi import APIRouter

router = APIRouter(tags=["Captions"])
