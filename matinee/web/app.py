"""Putting the app together, and serving it."""

import socket
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from matinee.web import login, media, pages, people_pages, problems
from matinee.web.api import (
    adding,
    audiences,
    captions,
    catalogue,
    learning,
    operating,
    people,
    searching,
    viewings,
)
from matinee.web.guard import Guard
from matinee.web.rendering import FOLDER
from schemas.errors import MatineeError
from workers import garbage

_ABOUT = (
    "Send a token from `matinee tokens create NAME` as `Authorization: Bearer TOKEN`. "
    "A trailer is named by Matinee's id, or by `ext:` and your own id for its film. "
    'Times are seconds, and an error is `{"error": "…"}`.'
)


class _Static(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"  # kept, but checked, so upgrades show
        return response


def create() -> FastAPI:
    app = FastAPI(
        title="Matinee",
        version=version("matinee"),
        description=_ABOUT,
        docs_url=None,
        redoc_url=None,
    )
    documented = [Depends(HTTPBearer(auto_error=False))]  # the guard is what checks it
    for part in (
        adding,
        catalogue,
        searching,
        people,
        captions,
        audiences,
        viewings,
        learning,
        operating,
    ):
        app.include_router(part.router, prefix="/api", dependencies=documented)
    app.include_router(media.router, dependencies=documented)
    app.include_router(login.router)
    app.include_router(pages.router)
    app.include_router(people_pages.router)
    app.mount("/static/swagger", _Static(directory=str(files("fastapi_offline") / "static")))
    app.mount("/static", _Static(directory=FOLDER / "static"))
    for kind in (MatineeError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, problems.explain)
    app.add_middleware(Guard)
    return app


def serve(listener: socket.socket) -> None:
    config = uvicorn.Config(
        create(),
        access_log=False,  # login links are addresses
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    garbage.collect_as_usual()
    uvicorn.Server(config).run([listener])
