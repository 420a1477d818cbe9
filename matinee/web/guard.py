"""What every request passes first. A new route needs a login without asking for one."""

import hashlib
import hmac
from contextlib import nullcontext
from http import HTTPStatus
from urllib.parse import unquote, urlencode

from anyio import Semaphore
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from matinee.service import access
from matinee.web.api.parameters import SLASH_IN_ID
from matinee.web.problems import RefusedError, explain, is_page
from schemas.access import Credential, Holder
from schemas.errors import MatineeError
from schemas.settings import settings
from workers.video.limits import MAX_GIGABYTES

_OPEN = ("/login", "/static/")
_PICTURE_SEARCHES = ("/api/search/picture", "/search/picture")
POSTS_THAT_READ = (*_PICTURE_SEARCHES, "/logout")
MEGABYTES = {
    "/api/uploads": 1000 * MAX_GIGABYTES,
    "/api/viewings": 200,
    "/api/viewers/attributes": 200,
    "/api/lists": 50,
    "/api/headshots": 50,
    "/api/captions": 50,
    "/api/captions/images": 50,
    **dict.fromkeys(_PICTURE_SEARCHES, 50),
}
_USUAL_MEGABYTES = 10
_UPLOADS_AT_ONCE = 8  # each holds one of the threads that all requests share

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def cookie_name() -> str:
    """Browsers share cookies between ports, where another installation may be."""
    return f"matinee-{hashlib.sha256(settings().public_url.encode()).hexdigest()[:8]}"


def csrf_token(request: Request) -> str:
    session = request.cookies.get(cookie_name(), "")
    return hmac.new(session.encode(errors="replace"), b"csrf", "sha256").hexdigest()


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._uploads = Semaphore(_UPLOADS_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        segments = scope["raw_path"].decode("latin-1").split("/")
        scope["path"] = "/".join(unquote(each).replace("/", SLASH_IN_ID) for each in segments)
        refusal = await run_in_threadpool(_refusal, Request(scope))
        async with self._uploads if scope["path"] in MEGABYTES and not refusal else nullcontext():
            await (refusal or self._app)(scope, receive, send_safely)


def _refusal(request: Request) -> Response | None:
    path = request.scope["path"]
    try:
        if not path.startswith(_OPEN):
            request.state.holder = holder = _identify(request)
            request.state.csrf = csrf_token(request)
            if holder is None and is_page(request):
                return RedirectResponse(_login_for(request), HTTPStatus.SEE_OTHER)
            _check_rights(request, holder, path)
        _check_size(request, MEGABYTES.get(path, _USUAL_MEGABYTES))
    except MatineeError as error:
        return explain(request, error)
    return None


def _login_for(request: Request) -> str:
    asked = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"])))
    return "/login" if asked == b"/" else f"/login?{urlencode({'next': asked})}"


def _bearer(request: Request) -> str:
    """A proxy may add credentials of another kind."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _identify(request: Request) -> Holder | None:
    if token := _bearer(request):
        return access.holder_of(token, Credential.TOKEN)
    session = request.cookies.get(cookie_name())
    return access.holder_of(session, Credential.SESSION) if session else None


def _check_rights(request: Request, holder: Holder | None, path: str) -> None:
    if holder is None:
        advice = "Log in, or send a token from `matinee tokens create` as 'Authorization: Bearer'."
        raise RefusedError(HTTPStatus.UNAUTHORIZED, advice)
    if request.method in ("GET", "HEAD"):
        return
    # Another site can make a browser send its cookie, but not a header.
    proof = request.headers.get("x-csrf-token", "").encode()
    if not _bearer(request) and not hmac.compare_digest(proof, csrf_token(request).encode()):
        raise RefusedError(HTTPStatus.FORBIDDEN, "This page is out of date. Reload it.")
    if not holder.can_write and path not in POSTS_THAT_READ:
        raise RefusedError(HTTPStatus.FORBIDDEN, f"'{holder.name}' may only read.")


def _check_size(request: Request, megabytes: int) -> None:
    """The server reads no more than is announced, so that is all there is to check."""
    if "transfer-encoding" in request.headers:
        raise RefusedError(HTTPStatus.LENGTH_REQUIRED, "Send a Content-Length.")
    if int(request.headers.get("content-length", 0)) > megabytes * 10**6:
        reason = f"That is larger than the limit of {megabytes:,} MB."
        raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
