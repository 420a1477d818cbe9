"""Logging in, by a link or with a token, and out."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from matinee.service import access
from matinee.web.guard import cookie_name
from matinee.web.rendering import render
from schemas.settings import settings

router = APIRouter(include_in_schema=False)


@router.get("/login")
def by_link(request: Request, code: str = "") -> Response:
    if not code:
        return render(request, "login.html", problem=None)
    return _enter(request, code, "This link has expired or was revoked. Ask for a new one.")


@router.post("/login")
def by_token(request: Request, token: Annotated[str, Form()] = "") -> Response:
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return render(request, "login.html", HTTPStatus.FORBIDDEN, problem="Log in from this page.")
    return _enter(request, token.strip(), "That token is not known, or was revoked.")


@router.post("/logout")
def logout(request: Request) -> Response:
    access.withdraw(request.cookies.get(cookie_name(), ""))
    response = Response(status_code=HTTPStatus.NO_CONTENT, headers={"Clear-Site-Data": '"cache"'})
    response.delete_cookie(cookie_name())
    return response


def _enter(request: Request, secret: str, problem: str) -> Response:
    if (session := access.open_session(secret)) is None:
        return render(request, "login.html", HTTPStatus.UNAUTHORIZED, problem=problem)
    onward = request.query_params.get("next", "")
    is_here = re.fullmatch(r"/\w[!-~]*", onward)
    response = RedirectResponse(onward if is_here else "/", HTTPStatus.SEE_OTHER)
    response.set_cookie(
        cookie_name(),
        session,
        int(access.SESSION_LIFE.total_seconds()),
        secure=settings().public_url.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response
