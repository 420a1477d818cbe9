"""Routes about people."""

from fastapi import APIRouter

router = APIRouter(tags=["People"])
