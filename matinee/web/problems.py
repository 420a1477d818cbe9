"""Errors as a page for people, or as `{"error": …}` for programs."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from matinee.web.rendering import render
from schemas.errors import (
    BadInputError,
    MatineeError,
    ModelUnavailableError,
    NotFoundError,
    OutageError,
)


class RefusedError(MatineeError):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def is_page(request: Request) -> bool:
    is_data = request.scope["path"].startswith(("/api/", "/media/", "/openapi"))
    return request.method == "GET" and not is_data


def explain(request: Request, error: Exception) -> Response:
    status, reason = _described(error)
    if is_page(request):
        return render(request, "problem.html", status, phrase=status.phrase, reason=reason)
    asks = {"WWW-Authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else None
    return JSONResponse({"error": reason.encode(errors="replace").decode()}, status, asks)


def _described(error: Exception) -> tuple[HTTPStatus, str]:
    match error:
        case RefusedError():
            return error.status, str(error)
        case HTTPException():
            return HTTPStatus(error.status_code), f"{error.detail}."
        case RequestValidationError():
            first = error.errors()[0]
            field = str(first["loc"][-1]).replace("_", " ")
            said = first["msg"].removeprefix("Value error, ").rstrip(".")
            return HTTPStatus.UNPROCESSABLE_ENTITY, f"{field.capitalize()}: {said}."
        case NotFoundError():
            return HTTPStatus.NOT_FOUND, str(error)
        case BadInputError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case OutageError() | ModelUnavailableError():
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error)
        case MatineeError():
            return HTTPStatus.CONFLICT, str(error)
    return (
        HTTPStatus.INTERNAL_SERVER_ERROR,
        "Matinee met a fault of its own. Its web log says more.",
    )
